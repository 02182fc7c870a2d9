#include "timed/structure.h"

namespace sofai {
namespace {

bool has(Span<FactId> facts, FactId fact) {
  return std::find(facts.begin(), facts.end(), fact) != facts.end();
}

// Calls visit(effect, is_conditional) on each effect of an operator.
template <class Visit>
void each_effect_of(const GroundTask& ground, OperatorId op, const Visit& visit) {
  if (op == kNone) return;
  for (const EffectId effect : ground.effects_of(op)) {
    visit(effect, effect != ground.first_effect(op));
  }
}

// What an operator's unconditional updates add to a variable, if they all add constants.
double change_of(const GroundTask& ground, OperatorId op, VariableId variable) {
  double change = 0;
  if (op == kNone) return change;
  for (const GroundUpdate& update : ground.updates[ground.first_effect(op)]) {
    if (update.variable != variable) continue;
    if (!is_additive(update.kind) || !update.amount.is_constant()) return kUndefined;
    change = updated(update.kind, change, update.amount.constant);
  }
  return change;
}

class CapacityFinder {
 public:
  CapacityFinder(const TimedTask& task, Deadline& deadline)
      : task_(task),
        ground_(task.ground),
        deadline_(deadline),
        candidates_(task.numbers().initial_values.size()) {}

  std::vector<Capacity> run() {
    for (const TimedStepId step : task_.steps.ids()) look_at_changes(step);
    for (const TimedStepId step : task_.steps.ids()) look_at_reads(step);
    for (const FactId goal : ground_.goal) rule_out_reads(goal);
    std::vector<Capacity> capacities;
    for (const VariableId variable : Ids<VariableId>(candidates_.size())) {
      const Candidate& candidate = candidates_[variable];
      if (!candidate.is_possible || candidate.direction == 0) continue;
      if (task_.is_timed(task_.item_of(variable)) || !std::isfinite(candidate.size)) continue;
      if (is_cheaper(candidate.size_for_readers, candidate.size)) continue;
      capacities.push_back({variable, candidate.size});
    }
    return capacities;
  }

 private:
  struct Candidate {
    bool is_possible = true;
    double direction = 0;  // of the change at a start
    double size = Deadline::kNever, size_for_readers = Deadline::kNever;
  };

  void look_at_changes(TimedStepId id) {
    const TimedStep& step = task_.steps[id];
    const auto look_at = [&](EffectId effect, bool is_conditional) {
      for (const GroundUpdate& update : ground_.updates[effect]) {
        deadline_.tick(4);
        Candidate& candidate = candidates_[update.variable];
        if (!candidate.is_possible) continue;
        const double taken = change_of(ground_, step.start, update.variable);
        const double returned = change_of(ground_, step.end, update.variable);
        candidate.is_possible =
            !is_conditional && taken + returned == 0 && taken * candidate.direction >= 0;
        if (taken != 0) candidate.direction = taken > 0 ? 1 : -1;
      }
    };
    deadline_.tick(2);
    each_effect_of(ground_, step.start, look_at);
    each_effect_of(ground_, step.end, look_at);
  }

  void look_at_reads(TimedStepId id) {
    const TimedStep& step = task_.steps[id];
    deadline_.tick(8);
    for (const FactId fact : ground_.preconditions[step.start]) look_at_limit(fact, step, true);
    for (const FactId fact : task_.invariants[id]) look_at_limit(fact, step, false);
    if (step.is_durative()) {
      for (const FactId fact : ground_.preconditions[step.end]) rule_out_reads(fact);
    }
    const auto rule_out = [&](ItemId item) { rule_out_item(item); };
    for (const DurationBound& bound : task_.bounds[id]) task_.each_item(bound.amount, rule_out);
    const auto look_at = [&](EffectId effect, bool) {
      for (const FactId fact : ground_.conditions[effect]) rule_out_reads(fact);
      for (const GroundUpdate& update : ground_.updates[effect])
        task_.each_item(update.amount, rule_out);
    };
    each_effect_of(ground_, step.start, look_at);
    each_effect_of(ground_, step.end, look_at);
  }

  // A condition at the start is about what the others have borrowed, and one over all about the
  // total.
  void look_at_limit(FactId id, const TimedStep& step, bool is_at_start) {
    const Fact& fact = ground_.facts[id];
    const Span<ItemId> items = task_.items_read[id];
    if (fact.kind != Fact::kComparison || items.size() != 1) return rule_out_reads(id);
    const VariableId variable(items[0] - task_.atom_count());
    Candidate& candidate = candidates_[variable];
    if (!candidate.is_possible || candidate.direction == 0) return;
    deadline_.tick(32);
    const Comparison& comparison = task_.numbers().comparisons[fact.comparison()];
    const LinearForm form = LinearForm::of(task_.numbers(), comparison);
    const double weight = form.weight_of(variable);
    if (!form.is_linear() || form.summands.size() != 1 || weight * candidate.direction >= 0) {
      return rule_out_reads(id);
    }
    constexpr double kStrictness = 1e-6;
    const double surplus = form.constant + weight * task_.numbers().initial_values[variable];
    const double room = surplus / std::abs(weight) - (comparison.is_strict ? kStrictness : 0);
    const double own = std::abs(change_of(ground_, step.start, variable));
    double& size = own == 0 ? candidate.size_for_readers : candidate.size;
    size = std::min(size, is_at_start ? room + own : room);
    if (std::isnan(room)) candidate.is_possible = false;
  }

  void rule_out_reads(FactId fact) {
    for (const ItemId item : task_.items_read[fact]) rule_out_item(item);
  }

  void rule_out_item(ItemId item) {
    if (item >= task_.atom_count()) candidates_[item - task_.atom_count()].is_possible = false;
  }

  const TimedTask& task_;
  const GroundTask& ground_;
  Deadline& deadline_;
  std::vector<Candidate> candidates_;  // by variable
};

void list_demands(const TimedTask& task, Structure& structure, Deadline& deadline) {
  const GroundTask& ground = task.ground;
  std::vector<Demand> row;
  for (const TimedStepId step : task.steps.ids()) {
    deadline.tick(4);
    const OperatorId start = task.steps[step].start;
    const auto add = [&](ItemId item) {
      const std::uint32_t capacity = structure.capacity_of[item];
      const auto is_it = [&](const Demand& demand) { return demand.capacity == capacity; };
      if (capacity == kNone || std::any_of(row.begin(), row.end(), is_it)) return;
      row.push_back(
          {capacity, std::abs(change_of(ground, start, structure.capacities[capacity].variable))});
    };
    row.clear();
    for (const GroundUpdate& update : ground.updates[ground.first_effect(start)]) {
      add(task.item_of(update.variable));
    }
    for (const FactId fact : ground.preconditions[start]) task.each_item(fact, add);
    structure.demands.push_back(row);
  }
}

// The atoms that an operator is sure to make true, or false.
Span<FactId> turned(const GroundTask& ground, OperatorId op, bool truth) {
  if (op == kNone) return {};
  return (truth ? ground.adds : ground.deletes)[ground.first_effect(op)];
}

void find_locks(const TimedTask& task, Buffer<bool>& is_lock, Deadline& deadline) {
  const GroundTask& ground = task.ground;
  for (const FactId atom : Ids<FactId>(task.atom_count())) {
    is_lock.push_back(task.is_changed_by_steps[atom] && !task.is_timed(atom));
  }
  for (const TimedStep& step : task.steps) {
    deadline.tick(8);
    const auto is_borrowed = [&](FactId atom) {
      const bool is_true_if_free = task.initial_state.has(atom);
      const FactId free = is_true_if_free ? atom : ground.facts[atom].negation;
      return has(ground.preconditions[step.start], free) &&
             has(turned(ground, step.start, !is_true_if_free), atom) &&
             has(turned(ground, step.end, is_true_if_free), atom);
    };
    const auto look_at = [&](EffectId effect, bool is_conditional) {
      for (const Span<FactId> atoms : {ground.adds[effect], ground.deletes[effect]}) {
        for (const FactId atom : atoms) {
          if (is_lock[atom]) is_lock[atom] = !is_conditional && is_borrowed(atom);
        }
      }
    };
    each_effect_of(ground, step.start, look_at);
    each_effect_of(ground, step.end, look_at);
  }
}

// For each item, whether some step needs it to be true, and false. Any read of a number is both.
class Needs {
 public:
  Needs(const TimedTask& task, Deadline& deadline)
      : task_(task), deadline_(deadline), needers_(deadline, 2 * task.item_count(), kNone) {
    for (const TimedStepId id : task.steps.ids()) {
      const TimedStep& step = task.steps[id];
      add(task.ground.preconditions[step.start], true, id);
      add(task.invariants[id], true, id);
      if (step.is_durative()) add(task.ground.preconditions[step.end], true, id);
    }
  }

  bool is_needed_by_another(ItemId item, bool truth, TimedStepId step) const {
    const TimedStepId needer = needers_[2 * item + truth];
    return needer != kNone && needer != step;
  }

 private:
  static constexpr TimedStepId kSeveral{kNone - 1};

  void add(Span<FactId> facts, bool truth, TimedStepId step) {
    for (const FactId id : facts) {
      deadline_.tick(2);
      const Fact& fact = task_.ground.facts[id];
      if (fact.kind == Fact::kFluent) note(id, truth, step);
      if (fact.is_negation()) {
        const FactId subject = fact.negated();
        add({&subject, 1}, !truth, step);
      }
      if (fact.kind == Fact::kComparison)
        task_.each_item(id, [&](ItemId item) { note(item, true, step); });
      for (const std::uint32_t axiom : task_.axioms[id])
        add(task_.ground.bodies[axiom], truth, step);
    }
  }

  void note(ItemId item, bool truth, TimedStepId step) {
    TimedStepId& needer = needers_[2 * item + truth];
    needer = needer == kNone || needer == step ? step : kSeveral;
  }

  const TimedTask& task_;
  Deadline& deadline_;
  Buffer<TimedStepId> needers_;
};

bool is_an_envelope(const TimedTask& task, const Structure& structure, const Needs& needs,
                    TimedStepId id) {
  const GroundTask& ground = task.ground;
  const TimedStep& step = task.steps[id];
  for (const bool truth : {true, false}) {
    for (const FactId atom : turned(ground, step.start, truth)) {
      if (has(turned(ground, step.end, !truth), atom) &&
          needs.is_needed_by_another(atom, truth, id)) {
        return true;
      }
    }
  }
  for (const GroundUpdate& update : ground.updates[ground.first_effect(step.start)]) {
    const ItemId item = task.item_of(update.variable);
    const double lent = change_of(ground, step.start, update.variable);
    const bool is_taken_back = lent > 0 && change_of(ground, step.end, update.variable) < 0;
    if (is_taken_back && structure.capacity_of[item] == kNone &&
        needs.is_needed_by_another(item, true, id)) {
      return true;
    }
  }
  return false;
}

}  // namespace

Structure::Structure(const TimedTask& task, Deadline& deadline)
    : capacities(CapacityFinder(task, deadline).run()),
      capacity_of(deadline, task.item_count(), kNone),
      demands(deadline),
      is_lock(deadline),
      is_envelope(deadline) {
  for (std::uint32_t index = 0; index < capacities.size(); ++index) {
    capacity_of[task.item_of(capacities[index].variable)] = index;
  }
  list_demands(task, *this, deadline);
  find_locks(task, is_lock, deadline);
  const Needs needs(task, deadline);
  for (const TimedStepId step : task.steps.ids()) {
    deadline.tick(8);
    is_envelope.push_back(is_an_envelope(task, *this, needs, step));
    has_envelopes |= is_envelope.back();
  }
}

std::vector<TimeWindow> windows_of(const TimedTask& task, FactId atom, bool truth) {
  assert(!task.is_changed_by_steps[atom]);
  std::vector<TimeWindow> windows;
  bool is_open = task.initial_state.has(atom) == truth;
  if (is_open) windows.push_back({0, Deadline::kNever});
  for (const TimedChange& change : task.timed_changes[atom]) {
    const bool opens = (change.value != 0) == truth;
    if (opens == std::exchange(is_open, opens)) continue;
    if (opens) {
      windows.push_back({change.time, Deadline::kNever});
    } else {
      windows.back().to = change.time;
    }
  }
  return windows;
}

}  // namespace sofai
