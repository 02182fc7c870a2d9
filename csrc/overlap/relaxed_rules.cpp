// The rules of a RelaxedGraph.
#include "overlap/relaxed_graph.h"
#include "pddl/tolerance.h"

namespace sofai::overlap {
namespace {

// A duration may miss its bound by the tolerance, and times within a tenth of that are one.
constexpr double kToleratedSlack = 1.2 * kValTolerance;

// A number with the sign of what an update adds, or kUndefined if that may be either.
double direction_of(const TimedTask& task, const GroundUpdate& update) {
  if (!is_additive(update.kind)) return kUndefined;
  if (update.amount.is_constant()) return updated(update.kind, 0, update.amount.constant);
  const LinearForm form = LinearForm::of(task.numbers(), update.amount);
  const double rate = form.weight_of(task.duration_variable);
  const bool is_by_duration = form.is_linear() && form.summands.size() == 1 && rate != 0;
  return is_by_duration && rate * form.constant >= 0 ? updated(update.kind, 0, rate) : kUndefined;
}

}  // namespace

RelaxedGraph::RelaxedGraph(const SnapModel& model, Scope scope, Deadline& deadline)
    : rules(deadline),
      needs(deadline),
      gives(deadline),
      model_(model),
      task_(model.task),
      scope_(scope),
      slack_(scope == Scope::kTolerated ? kToleratedSlack : 0),
      deadline_(deadline),
      first_step_node_(task_.ground.facts.size()),
      first_change_node_(first_step_node_ + task_.steps.size()),
      start_rules_(deadline, task_.steps.size(), kNone),
      windows_(deadline),
      consumers_(deadline),
      need_counts_(deadline),
      free_rules_(deadline),
      is_watched_(deadline, first_change_node_ + 2 * task_.item_count(), false),
      is_goal_(deadline, is_watched_.size(), false),
      times_(deadline, is_watched_.size(), Deadline::kNever),
      rule_times_(deadline),
      supporters_(deadline, is_watched_.size(), kNone),
      open_needs_(deadline),
      arrivals_(deadline) {
  for (const FactId goal : task_.ground.goal) is_goal_[goal] = true;
  add_derivations();
  for (const TimedStepId step : task_.steps.ids()) {
    if (scope >= Scope::kTolerated || !model.traits[step].is_unusable) add_step(step);
  }
  add_timed_literals();
  consumers_.group(node_count(), deadline, [&](auto put) {
    for (std::uint32_t rule = 0; rule < rules.size(); ++rule) {
      for (const std::uint32_t node : needs[rule]) put(node, rule);
    }
  });
}

bool RelaxedGraph::takes_time(TimedStepId step) const {
  const StepTraits& traits = model_.traits[step];
  if (scope_ >= Scope::kTolerated) return traits.least_duration > kToleratedSlack;
  if (!traits.may_be_instant) return true;
  const auto forbids_time = [](const DurationBound& bound) {
    return bound.is_upper && bound.amount.is_constant() && bound.amount.constant <= 0;
  };
  const Span<DurationBound> bounds = task_.bounds[step];
  return scope_ == Scope::kLikely && std::none_of(bounds.begin(), bounds.end(), forbids_time);
}

// A comparison may hold once any of its numbers has moved the right way, and a negated derived fact
// once anything that it reads has changed.
void RelaxedGraph::add_derivations() {
  for (const FactId id : task_.ground.facts.ids()) {
    deadline_.tick(2);
    const Fact& fact = task_.ground.facts[id];
    const Rule rule{Rule::kDerivation, id, 0};
    for (const std::uint32_t axiom : task_.axioms[id]) {
      for (const FactId part : task_.ground.bodies[axiom]) need(part, 0);
      new_gives_ = {id};
      add_rule(rule);
    }
    if (fact.kind != Fact::kComparison && fact.kind != Fact::kNegatedDerived) continue;
    LinearForm form;
    if (fact.kind == Fact::kComparison) {
      deadline_.tick(64);
      form = LinearForm::of(task_.numbers(), task_.numbers().comparisons[fact.comparison()]);
    }
    for (const ItemId item : task_.items_read[id]) {
      const bool is_signed = fact.kind == Fact::kComparison && form.is_linear();
      const double weight = is_signed ? form.weight_of(VariableId(item - task_.atom_count())) : 0;
      for (const bool is_up : {true, false}) {
        if (is_up ? weight < 0 : weight > 0) continue;
        is_watched_[change_node(item, is_up)] = true;
        new_needs_ = {change_node(item, is_up)};
        new_gives_ = {id};
        add_rule(rule);
      }
    }
  }
}

void RelaxedGraph::add_step(TimedStepId id) {
  const GroundTask& ground = task_.ground;
  const TimedStep& step = task_.steps[id];
  const auto is_among = [](Span<FactId> facts, FactId fact) {
    return std::find(facts.begin(), facts.end(), fact) != facts.end();
  };
  const Span<FactId> invariants = takes_time(id) ? task_.invariants[id] : Span<FactId>();
  const Span<FactId> at_start =
      takes_time(id) ? model_.start_needs[id] : ground.preconditions[step.start];
  const auto add_effect = [&](bool is_end, EffectId effect, Rule::Kind kind) {
    if (is_end) {
      new_needs_.push_back(due_node(id));
      for (const FactId fact : ground.preconditions[step.end]) need(fact, 0);
      for (const FactId fact : invariants) {
        if (!is_among(at_start, fact)) new_needs_.push_back(fact);
      }
    } else {
      for (const FactId fact : at_start) need(fact, is_among(invariants, fact) ? duration(id) : 0);
    }
    for (const FactId fact : ground.conditions[effect]) need(fact, 0);
    give_effect(effect);
    add_rule({kind, id, 0});
  };
  const auto add_conditional_effects = [&](bool is_end, OperatorId op, Rule::Kind kind) {
    for (const EffectId effect : ground.effects_of(op)) {
      if (effect != ground.first_effect(op)) add_effect(is_end, effect, kind);
    }
  };
  start_rules_[id] = rules.size();
  add_effect(/*is_end=*/false, ground.first_effect(step.start), Rule::kStart);
  if (step.is_durative()) {
    add_effect(/*is_end=*/true, ground.first_effect(step.end), Rule::kEnd);
    add_conditional_effects(/*is_end=*/true, step.end, Rule::kEndEffect);
  }
  add_conditional_effects(/*is_end=*/false, step.start, Rule::kStartEffect);
}

void RelaxedGraph::add_timed_literals() {
  for (const ItemId item : model_.timed_items) {
    const Span<TimedChange> changes = task_.timed_changes[item];
    for (std::uint32_t index = 0; index < changes.size(); ++index) {
      const bool is_atom = item < task_.atom_count();
      if (!is_atom || changes[index].value != 0) give_change(item, /*is_up=*/true);
      if (!is_atom || changes[index].value == 0) give_change(item, /*is_up=*/false);
      add_rule({Rule::kTimedLiteral, item, index});
    }
  }
}

void RelaxedGraph::need(FactId fact, double length) {
  new_needs_.push_back(fact);
  const std::optional<AtomLiteral> literal = model_.literal(fact);
  if (!literal || !task_.is_timed(literal->atom)) return;
  if (!(model_.ways_of_steps[literal->atom] & literal->makers()))
    new_windows_.push_back({fact, length});
}

void RelaxedGraph::give_change(ItemId item, bool is_up) {
  if (is_watched_[change_node(item, is_up)]) new_gives_.push_back(change_node(item, is_up));
  if (item >= task_.atom_count()) return;
  const FactId literal = is_up ? FactId(item) : task_.ground.facts[FactId(item)].negation;
  if (literal != kNone) new_gives_.push_back(literal);
}

void RelaxedGraph::give_effect(EffectId effect) {
  for (const FactId atom : task_.ground.adds[effect]) give_change(atom, /*is_up=*/true);
  for (const FactId atom : task_.ground.deletes[effect]) give_change(atom, /*is_up=*/false);
  for (const GroundUpdate& update : task_.ground.updates[effect]) {
    const double change = direction_of(task_, update);
    if (!(change <= 0)) give_change(task_.item_of(update.variable), /*is_up=*/true);
    if (!(change >= 0)) give_change(task_.item_of(update.variable), /*is_up=*/false);
  }
}

void RelaxedGraph::add_rule(Rule rule) {
  deadline_.tick(24 + 4 * (new_needs_.size() + new_gives_.size()));
  if (new_needs_.empty()) free_rules_.push_back(rules.size());
  rules.push_back(rule);
  need_counts_.push_back(new_needs_.size());
  needs.push_back(new_needs_);
  gives.push_back(new_gives_);
  windows_.push_back(new_windows_);
  new_needs_.clear();
  new_gives_.clear();
  new_windows_.clear();
}

}  // namespace sofai::overlap
