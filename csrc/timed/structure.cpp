#include "timed/structure.h"

#include "timed/waits.h"

namespace sofai {
namespace {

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
      Capacity capacity{variable, candidate.size};
      if (candidate.limit == kNone || add_cuts(candidate, capacity))
        capacities.push_back(std::move(capacity));
    }
    return capacities;
  }

 private:
  struct Candidate {
    bool is_possible = true;
    double direction = 0;  // of the change at a start
    double size = Deadline::kNever, size_for_readers = Deadline::kNever;
    // A variable that timed literals set, and what one more of it adds to the size.
    VariableId limit = kNone;
    double slope = 0;
    bool has_condition = false;
  };

  // False if the limit is undefined at some time.
  bool add_cuts(const Candidate& candidate, Capacity& capacity) const {
    const double first = task_.numbers().initial_values[candidate.limit];
    std::vector<TimedChange> sizes{{0, candidate.size}};
    for (const auto [time, value] : task_.timed_changes[task_.item_of(candidate.limit)]) {
      sizes.push_back({time, candidate.size + candidate.slope * (value - first)});
      if (!std::isfinite(sizes.back().value)) return false;
      capacity.size = std::max(capacity.size, sizes.back().value);
    }
    for (std::size_t index = 0; index < sizes.size(); ++index) {
      const auto [from, size] = sizes[index];
      const double to = index + 1 < sizes.size() ? sizes[index + 1].time : Deadline::kNever;
      if (size < capacity.size && from < to)
        capacity.cuts.push_back({from, to, capacity.size - std::max(size, 0.0)});
    }
    return true;
  }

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
    if (fact.kind != Fact::kComparison || items.empty() || items.size() > 2)
      return rule_out_reads(id);
    const bool is_limit_first = items.size() == 2 && !task_.is_changed_by_steps[items[0]];
    const VariableId variable(items[is_limit_first] - task_.atom_count());
    VariableId limit = kNone;
    if (items.size() == 2) {
      if (task_.is_changed_by_steps[items[!is_limit_first]]) return rule_out_reads(id);
      limit = VariableId(items[!is_limit_first] - task_.atom_count());
    }
    Candidate& candidate = candidates_[variable];
    if (!candidate.is_possible || candidate.direction == 0) return;
    deadline_.tick(32);
    const Comparison& comparison = task_.numbers().comparisons[fact.comparison()];
    const LinearForm form = LinearForm::of(task_.numbers(), comparison);
    const double weight = form.weight_of(variable);
    if (!form.is_linear() || form.summands.size() != items.size() ||
        weight * candidate.direction >= 0) {
      return rule_out_reads(id);
    }
    constexpr double kStrictness = 1e-6;
    const double slope = limit == kNone ? 0 : form.weight_of(limit) / std::abs(weight);
    const bool is_another_limit = limit != candidate.limit || slope != candidate.slope;
    if (std::exchange(candidate.has_condition, true) && is_another_limit) return rule_out_reads(id);
    candidate.limit = limit;
    candidate.slope = slope;
    double surplus = form.constant;
    for (const auto [read, factor] : form.summands)
      surplus += factor * task_.numbers().initial_values[read];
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

void find_locks(const TimedTask& task, Structure& structure, Deadline& deadline) {
  const GroundTask& ground = task.ground;
  Buffer<bool>& is_lock = structure.is_lock;
  for (const FactId atom : Ids<FactId>(task.atom_count())) {
    is_lock.push_back(task.is_changed_by_steps[atom]);
    structure.is_true_if_free.push_back(task.initial_state.has(atom));
  }
  for (const TimedStep& step : task.steps) {
    deadline.tick(4);
    for (const bool truth : {true, false}) {
      for (const FactId atom : turned(ground, step.end, truth)) {
        if (task.is_timed(atom)) structure.is_true_if_free[atom] = truth;
      }
    }
  }
  for (const TimedStep& step : task.steps) {
    deadline.tick(8);
    const auto is_borrowed = [&](FactId atom) {
      const bool is_true_if_free = structure.is_true_if_free[atom];
      const FactId free = is_true_if_free ? atom : ground.facts[atom].negation;
      return ground.preconditions[step.start].has(free) &&
             turned(ground, step.start, !is_true_if_free).has(atom) &&
             turned(ground, step.end, is_true_if_free).has(atom);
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

void find_budgets(const TimedTask& task, Buffer<bool>& is_budget, Deadline& deadline) {
  const GroundTask& ground = task.ground;
  for (ItemId item = 0; item < task.item_count(); ++item)
    is_budget.push_back(item >= task.atom_count() && task.is_changed_by_steps[item] &&
                        !task.is_timed(item));
  std::vector<double> directions(task.item_count());
  const auto rule_out = [&](ItemId item) { is_budget[item] = false; };
  const auto look_at = [&](EffectId effect, bool is_conditional) {
    deadline.tick(2);
    for (const FactId fact : ground.conditions[effect]) task.each_item(fact, rule_out);
    for (const GroundUpdate& update : ground.updates[effect]) {
      const ItemId item = task.item_of(update.variable);
      const double change = updated(update.kind, 0, update.amount.constant);
      task.each_item(update.amount, rule_out);
      is_budget[item] &= is_additive(update.kind) && update.amount.is_constant() &&
                         !is_conditional && change * directions[item] >= 0;
      if (change != 0) directions[item] = change;
    }
  };
  for (const TimedStepId id : task.steps.ids()) {
    for (const DurationBound& bound : task.bounds[id]) task.each_item(bound.amount, rule_out);
    each_effect_of(ground, task.steps[id].start, look_at);
    each_effect_of(ground, task.steps[id].end, look_at);
  }
  const auto look_at_limits = [&](Span<FactId> facts) {
    for (FactId id : facts) {
      deadline.tick();
      const Span<ItemId> items = task.items_read[id];
      if (items.size() == 1 && !is_budget[items[0]]) continue;
      const bool is_negated = ground.facts[id].is_negation();
      const Fact& fact = ground.facts[is_negated ? ground.facts[id].negated() : id];
      if (fact.kind != Fact::kComparison || items.size() != 1) {
        task.each_item(id, rule_out);
        continue;
      }
      deadline.tick(32);
      const LinearForm form =
          LinearForm::of(task.numbers(), task.numbers().comparisons[fact.comparison()]);
      is_budget[items[0]] =
          form.is_linear() && form.summands.size() == 1 &&
          (is_negated ? -1 : 1) * form.summands[0].weight * directions[items[0]] < 0;
    }
  };
  for (const TimedStepId id : task.steps.ids()) {
    look_at_limits(ground.preconditions[task.steps[id].start]);
    look_at_limits(task.invariants[id]);
    if (task.steps[id].is_durative()) look_at_limits(ground.preconditions[task.steps[id].end]);
  }
  look_at_limits(task.itemised_goal);
}

// For each item, whether some step needs it to be true, and false, other than by its own start. Any
// read of a number is both.
class Needs {
 public:
  Needs(const TimedTask& task, Deadline& deadline)
      : task_(task), deadline_(deadline), needers_(deadline, 2 * task.item_count(), kNone) {
    for (const TimedStepId id : task.steps.ids()) {
      const TimedStep& step = task.steps[id];
      add(task.ground.preconditions[step.start], true, id);
      if (!step.is_durative()) continue;
      for (const Span<FactId> later : {task.invariants[id], task.ground.preconditions[step.end]}) {
        for (const FactId fact : later) {
          if (!is_met_by_start(task, id, fact)) add({&fact, 1}, true, id);
        }
      }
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
      if (turned(ground, step.end, !truth).has(atom) &&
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
      is_true_if_free(deadline),
      is_budget(deadline),
      is_envelope(deadline) {
  for (std::uint32_t index = 0; index < capacities.size(); ++index) {
    capacity_of[task.item_of(capacities[index].variable)] = index;
  }
  list_demands(task, *this, deadline);
  find_locks(task, *this, deadline);
  find_budgets(task, is_budget, deadline);
  const Needs needs(task, deadline);
  WaitFinder waits(task, deadline);
  for (const TimedStepId step : task.steps.ids()) {
    deadline.tick(8);
    is_envelope.push_back(is_an_envelope(task, *this, needs, step) ||
                          !waits.awaited_by(step).empty());
    has_envelopes |= is_envelope.back();
  }
}

bool is_met_by_start(const TimedTask& task, TimedStepId step, FactId id) {
  const Fact& fact = task.ground.facts[id];
  const bool truth = fact.kind != Fact::kNegatedFluent;
  return turned(task.ground, task.steps[step].start, truth).has(truth ? id : fact.negated());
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
