// ground_timed, of timed/timed_task.h.
#include "ground/instantiation.h"
#include "relaxation/optimistic.h"
#include "timed/jobs.h"
#include "timed/phases.h"
#include "timed/timed_task.h"

namespace sofai {
namespace {

class TimedGrounder {
 public:
  TimedGrounder(TimedTask& out, const Grounding& grounding, Deadline& deadline)
      : out_(out),
        ground_(out.ground),
        grounding_(grounding),
        deadline_(deadline),
        instantiator_(out.lifted, grounding, out.ground, deadline),
        steps_(deadline),
        invariants_(deadline),
        bounds_(deadline),
        needs_{Buffer<FactId>(deadline), Buffer<FactId>(deadline), Buffer<FactId>(deadline)} {}

  bool run(const std::vector<ActionCases>& actions) {
    if (!instantiator_.add_facts_and_goal()) return false;
    for (std::uint32_t index = 0; index < grounding_.actions.size(); ++index) {
      const StepRow step = grounding_.actions[index];
      if (step[0] >= actions.size()) continue;  // it stands for the timed literals
      for (const Phases& phases : actions[step[0]].cases) add_step(step, phases);
      out_.has_all_steps &= actions[step[0]].are_complete;
    }
    instantiator_.add_derivations();
    out_.duration_variable = instantiator_.expressions.duration();
    out_.makespan_variable = instantiator_.expressions.total_time();
    out_.initial_state.bits.resize(words_for(out_.atom_count()));
    out_.initial_state.values = out_.numbers().initial_values;
    for (const FactId fact : ground_.initial_facts) out_.initial_state.add(fact);
    list_timed_changes();
    list_releases();
    keep_reachable_steps();
    itemise_goals(out_, deadline_);
    return list_items_read();
  }

 private:
  void add_step(StepRow step, const Phases& phases) {
    instantiator_.bind(step);
    for (const int moment : {0, 2}) {
      if (!instantiator_.require(phases.conditions[moment], needs_[moment])) return;
    }
    step_bounds_.clear();
    for (const Condition* bound : phases.bounds) {
      const Condition::Relation relation = bound->relation;
      const Quantity amount = instantiator_.quantity(bound->sides[1]);
      if (std::isnan(amount.constant)) return;
      step_bounds_.push_back({amount, relation >= Condition::kEqual, relation <= Condition::kEqual,
                              relation == Condition::kLess || relation == Condition::kGreater});
    }
    if (!instantiator_.require(phases.conditions[1], needs_[1])) {
      if (takes_time(step_bounds_)) return;
      needs_[1].clear();
      step_bounds_.push_back(
          {Quantity{0}, /*is_lower=*/false, /*is_upper=*/true, /*is_strict=*/false});
    }
    TimedStep timed{OperatorId(ground_.operator_count()), kNone};
    if (!instantiator_.add_operator(step, needs_[0], phases.start)) return;
    if (out_.lifted.actions[step[0]].is_durative) {
      timed.end = OperatorId(ground_.operator_count());
      if (!instantiator_.add_operator(step, needs_[2], phases.end)) return;
    }
    steps_.push_back(timed);
    invariants_.push_back(needs_[1]);
    bounds_.push_back(step_bounds_);
  }

  void list_timed_changes() {
    const Binding unbound{};
    out_.timed_changes.group(out_.item_count(), deadline_, [&](auto put) {
      for (const auto& [time, effect] : out_.lifted.timed_literals) {
        const auto put_atoms = [&, time = time](const std::vector<Pattern>& atoms, double value) {
          for (const Pattern& atom : atoms) {
            const FactId fact = grounding_.find_fact(atom.ground(unbound));
            if (fact != kNone) put(fact, TimedChange{time, value});
          }
        };
        put_atoms(effect.deletes, 0);
        put_atoms(effect.adds, 1);
        for (const Update& update : effect.updates) {
          const GroundUpdate ground = instantiator_.expressions.ground(update, unbound);
          put(out_.item_of(ground.variable), TimedChange{time, ground.amount.constant});
        }
      }
    });
  }

  void list_releases() {
    for (const auto& [time, kind, atom] : out_.lifted.prior_uses) {
      deadline_.tick(8);
      const VariableId variable = grounding_.find_variable(atom.base);
      const ItemId item =
          variable != kNone ? out_.item_of(variable) : grounding_.find_fact(atom.base);
      if (item == kNone || out_.lifted.symbols[atom.symbol].is_tally) continue;
      out_.releases.push_back({item, time + kSeparation, kind != PriorUse::kRead});
    }
  }

  // The grounding has looked only at what steps need at their starts.
  void keep_reachable_steps() {
    Buffer<bool> is_usable(deadline_, steps_.size(), true);
    while (drop_unreachable(is_usable)) {
    }
    out_.is_changed_by_steps.assign(out_.item_count(), false);
    for (const TimedStepId step : steps_.ids()) {
      if (!is_usable[step]) continue;
      out_.steps.push_back(steps_[step]);
      out_.invariants.push_back(invariants_[step]);
      out_.bounds.push_back(bounds_[step]);
      note_changes(steps_[step].start);
      if (steps_[step].is_durative()) note_changes(steps_[step].end);
    }
  }

  // True if a step that could start but not end has added anything, which may now be lost too.
  bool drop_unreachable(Buffer<bool>& is_usable) {
    enum Stage : std::uint8_t { kWaiting, kStarted, kEnded };
    Buffer<Stage> stages(deadline_, steps_.size(), kWaiting);
    GroundState reached = out_.initial_state;
    for (const FactId atom : Ids<FactId>(out_.atom_count())) {
      for (const TimedChange& change : out_.timed_changes[atom]) {
        if (change.value != 0) reached.add(atom);
      }
    }
    const auto may_hold = [&](Span<FactId> facts) {
      const auto is_reached = [&](FactId fact) {
        return fact >= out_.atom_count() || reached.has(fact);
      };
      return std::all_of(facts.begin(), facts.end(), is_reached);
    };
    bool has_grown = true;
    const auto reach = [&](OperatorId op) {
      for (const EffectId effect : ground_.effects_of(op)) {
        for (const FactId atom : ground_.adds[effect]) {
          has_grown |= !reached.has(atom);
          reached.add(atom);
        }
      }
    };
    while (std::exchange(has_grown, false)) {
      for (const TimedStepId step : steps_.ids()) {
        deadline_.tick(stages[step] == kEnded ? 1 : 6);
        const auto [start, end] = steps_[step];
        if (is_usable[step] && stages[step] == kWaiting && may_hold(ground_.preconditions[start])) {
          stages[step] = end == kNone ? kEnded : kStarted;
          reach(start);
        }
        if (stages[step] != kStarted || !may_hold(ground_.preconditions[end])) continue;
        if (!may_hold(invariants_[step]) && takes_time(bounds_[step])) continue;
        stages[step] = kEnded;
        reach(end);
      }
    }
    bool has_lost_support = false;
    for (const TimedStepId step : steps_.ids()) {
      is_usable[step] = stages[step] == kEnded;
      const OperatorId start = steps_[step].start;
      has_lost_support |=
          stages[step] == kStarted && !ground_.adds[ground_.first_effect(start)].empty();
    }
    return has_lost_support;
  }

  // A step of duration 0 needs nothing over all.
  static bool takes_time(Span<DurationBound> bounds) {
    const auto is_above_0 = [](const DurationBound& bound) {
      return bound.is_lower && bound.amount.is_constant() && bound.amount.constant >= kTimeGrid;
    };
    return std::any_of(bounds.begin(), bounds.end(), is_above_0);
  }

  void note_changes(OperatorId op) {
    for (const EffectId effect : ground_.effects_of(op)) {
      deadline_.tick(4);
      for (const FactId atom : ground_.adds[effect]) out_.is_changed_by_steps[atom] = true;
      for (const FactId atom : ground_.deletes[effect]) out_.is_changed_by_steps[atom] = true;
      for (const GroundUpdate& update : ground_.updates[effect]) {
        out_.is_changed_by_steps[out_.item_of(update.variable)] = true;
      }
    }
  }

  // False if derived facts are recursive.
  bool list_items_read() {
    out_.axioms.group(ground_.facts.size(), deadline_, [&](auto put) {
      for (std::uint32_t axiom = 0; axiom < ground_.heads.size(); ++axiom) {
        put(ground_.heads[axiom], axiom);
      }
    });
    Buffer<ItemId> items(deadline_);
    for (const FactId fact : Ids<FactId>(ground_.facts.size())) {
      items.clear();
      if (!add_items_read(fact, /*depth=*/0, items)) return false;
      sort_unique_from(items);
      out_.items_read.push_back(items);
    }
    return true;
  }

  bool add_items_read(FactId id, std::size_t depth, Buffer<ItemId>& items) {
    deadline_.tick(4);
    if (depth > kMaxNesting) return false;
    if (id < out_.items_read.size()) {
      items.append(out_.items_read[id]);
      return true;
    }
    const Fact& fact = ground_.facts[id];
    if (fact.kind == Fact::kFluent) items.push_back(id);
    if (fact.is_negation()) return add_items_read(fact.negated(), depth + 1, items);
    if (fact.kind == Fact::kComparison) {
      const Comparison& comparison = out_.numbers().comparisons[fact.comparison()];
      const auto add = [&](ItemId item) { items.push_back(item); };
      out_.each_item(comparison.left, add);
      out_.each_item(comparison.right, add);
    }
    for (const std::uint32_t axiom : out_.axioms[id]) {
      for (const FactId part : ground_.bodies[axiom]) {
        if (!add_items_read(part, depth + 1, items)) return false;
      }
    }
    return true;
  }

  TimedTask& out_;
  GroundTask& ground_;
  const Grounding& grounding_;
  Deadline& deadline_;
  Instantiator instantiator_;
  // Of all steps, before the unreachable ones are dropped.
  Buffer<TimedStep, TimedStepId> steps_;
  Rows<FactId> invariants_;
  Rows<DurationBound> bounds_;
  Buffer<FactId> needs_[3];  // by moment
  std::vector<DurationBound> step_bounds_;
};

}  // namespace

std::unique_ptr<TimedTask> ground_timed(const Task& temporal, Deadline& deadline) {
  std::vector<ActionCases> actions;
  for (const Action& action : temporal.actions) {
    deadline.tick(256);
    std::optional<ActionCases> own = cases_of(action);
    if (!own) return nullptr;
    actions.push_back(std::move(*own));
  }
  const Task optimistic = optimistic_task(temporal, deadline);
  const Grounding grounding(optimistic, deadline);
  auto timed = std::make_unique<TimedTask>(temporal, deadline);
  if (!TimedGrounder(*timed, grounding, deadline).run(actions)) return nullptr;
  return timed;
}

}  // namespace sofai
