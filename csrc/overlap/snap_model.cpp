#include "overlap/snap_model.h"

namespace sofai::overlap {

void merge_uses(std::vector<ItemUse>& uses) {
  std::sort(uses.begin(), uses.end(), [](ItemUse a, ItemUse b) { return a.item < b.item; });
  std::size_t count = 0;
  for (const ItemUse use : uses) {
    if (count > 0 && uses[count - 1].item == use.item) {
      uses[count - 1].ways |= use.ways;
    } else {
      uses[count++] = use;
    }
  }
  uses.resize(count);
}

std::uint8_t ways_of(Span<ItemUse> uses, ItemId item) {
  const auto is_before = [](ItemUse use, ItemId other) { return use.item < other; };
  const ItemUse* found = std::lower_bound(uses.begin(), uses.end(), item, is_before);
  return found != uses.end() && found->item == item ? found->ways : 0;
}

SnapModel::SnapModel(const TimedTask& task, const Structure& structure, Deadline& deadline)
    : task(task),
      traits(deadline),
      sure_uses(deadline),
      start_needs(deadline),
      ways_of_steps(deadline, task.item_count(), 0),
      decides(deadline, task.item_count(), false),
      deadline_(deadline),
      reads_duration_(deadline, task.ground.facts.size(), false) {
  for (const ItemId item : Ids<ItemId>(task.item_count())) {
    if (task.is_timed(item)) timed_items.push_back(item);
  }
  find_facts_that_read_duration();
  list_uses();
  find_deciding_items();
  for (const TimedStepId step : task.steps.ids()) {
    deadline.tick(64);
    traits.push_back(traits_of(step, structure));
    has_stretchable_steps |= traits.back().is_stretchable;
  }
  find_joint_starts();
  list_start_needs();
  check_metric();
}

bool SnapModel::may_make(OperatorId op, AtomLiteral literal) const {
  for (const EffectId effect : task.ground.effects_of(op)) {
    const Span<FactId> atoms = (literal.truth ? task.ground.adds : task.ground.deletes)[effect];
    if (std::binary_search(atoms.begin(), atoms.end(), literal.atom)) return true;
  }
  return false;
}

ItemId SnapModel::item_of_own_clash(TimedStepId step) const {
  for (const ItemUse use : sure_uses[task.steps[step].end]) {
    const std::uint8_t at_start = ways_of(sure_uses[task.steps[step].start], use.item);
    if (at_start != 0 && !ItemUse::commute(at_start, use.ways)) return use.item;
  }
  return kNone;
}

void SnapModel::add_uses(EffectId effect, std::vector<ItemUse>& uses) const {
  const GroundTask& ground = task.ground;
  const auto read = [&](ItemId item) { uses.push_back({item, ItemUse::kRead}); };
  for (const FactId fact : ground.conditions[effect]) task.each_item(fact, read);
  for (const FactId atom : ground.adds[effect]) uses.push_back({atom, ItemUse::kAdd});
  for (const FactId atom : ground.deletes[effect]) uses.push_back({atom, ItemUse::kDelete});
  for (const GroundUpdate& update : ground.updates[effect]) {
    const ItemUse::Way way = is_additive(update.kind) ? ItemUse::kIncrease : ItemUse::kAssign;
    uses.push_back({task.item_of(update.variable), way});
    task.each_item(update.amount, read);
  }
}

bool SnapModel::reads_duration(Quantity quantity) const {
  bool reads = false;
  task.numbers().each_variable(
      quantity, [&](VariableId variable) { reads |= variable == task.duration_variable; });
  return reads;
}

// Only comparisons and disjunctions can, and the parts of a disjunction come before it.
void SnapModel::find_facts_that_read_duration() {
  for (const FactId id : task.ground.facts.ids()) {
    deadline_.tick(2);
    const Fact& fact = task.ground.facts[id];
    if (fact.kind == Fact::kComparison) {
      const Comparison& comparison = task.numbers().comparisons[fact.comparison()];
      reads_duration_[id] = reads_duration(comparison.left) || reads_duration(comparison.right);
    }
    for (const std::uint32_t axiom : task.axioms[id]) {
      for (const FactId part : task.ground.bodies[axiom])
        reads_duration_[id] |= reads_duration_[part];
    }
  }
}

void SnapModel::list_uses() {
  const GroundTask& ground = task.ground;
  std::vector<ItemUse> uses;
  const auto read = [&](ItemId item) { uses.push_back({item, ItemUse::kRead}); };
  const auto add_row = [&](OperatorId op) {
    while (sure_uses.size() < op) sure_uses.push_back({});
    for (const FactId fact : ground.preconditions[op]) task.each_item(fact, read);
    add_uses(ground.first_effect(op), uses);
    deadline_.tick(16 + 8 * uses.size());
    merge_uses(uses);
    sure_uses.push_back(uses);
    uses.clear();
  };
  for (const TimedStepId id : task.steps.ids()) {
    for (const DurationBound& bound : task.bounds[id]) task.each_item(bound.amount, read);
    add_row(task.steps[id].start);
    if (task.steps[id].is_durative()) add_row(task.steps[id].end);

    for (const DurationBound& bound : task.bounds[id]) task.each_item(bound.amount, read);
    each_condition_of_step(task, id, [&](FactId fact) { task.each_item(fact, read); });
    each_effect_of_step(task, id, [&](EffectId effect) { add_uses(effect, uses); });
    for (const ItemUse use : uses) ways_of_steps[use.item] |= use.ways;
    uses.clear();
  }
}

// A number that another one is computed from counts too, as does one that may be undefined.
void SnapModel::find_deciding_items() {
  for (const FactId goal : task.ground.goal) {
    task.each_item(goal, [&](ItemId item) { decides[item] = true; });
  }
  const Values& values = task.initial_state.values;
  for (const VariableId variable : Ids<VariableId>(values.size())) {
    if (variable == task.duration_variable || variable == task.makespan_variable) continue;
    const ItemId item = task.item_of(variable);
    decides[item] |= (ways_of_steps[item] & ItemUse::kRead) || std::isnan(values[variable]);
  }
}

StepTraits SnapModel::traits_of(TimedStepId id, const Structure& structure) const {
  const TimedStep& step = task.steps[id];
  StepTraits own;
  if (!step.is_durative()) return own;
  double longest = Deadline::kNever;
  bool is_fixed = false;
  for (const DurationBound& bound : task.bounds[id]) {
    is_fixed |= bound.is_lower && bound.is_upper;
    if (bound.is_upper && bound.amount.is_constant())
      longest = std::min(longest, bound.amount.constant);
  }
  own.least_duration = task.least_duration(id);
  own.may_be_instant = own.least_duration == 0;
  own.clashes_with_itself = item_of_own_clash(id) != kNone;
  own.is_unusable = own.clashes_with_itself && !can_be_drawn_out(longest);
  if (!is_fixed) note_reads_of_duration(id, own);

  const Span<FactId> invariants = task.invariants[id];
  own.encloses = structure.is_envelope[id];
  for (const FactId fact : task.ground.preconditions[step.end]) {
    if (std::find(invariants.begin(), invariants.end(), fact) != invariants.end()) continue;
    task.each_item(fact, [&](ItemId item) { own.encloses |= task.is_changed_by_steps[item]; });
  }
  return own;
}

void SnapModel::note_reads_of_duration(TimedStepId id, StepTraits& own) const {
  each_condition_of_step(task, id,
                         [&](FactId fact) { own.is_stretchable |= reads_duration(fact); });
  each_effect_of_step(task, id, [&](EffectId effect) {
    for (const GroundUpdate& update : task.ground.updates[effect]) {
      if (!reads_duration(update.amount)) continue;
      own.has_choice = true;
      own.is_stretchable |= decides[task.item_of(update.variable)];
    }
  });
  own.has_choice |= own.is_stretchable;
}

// A step is on no circle if no other start gives what it needs over all, or none needs what its
// start gives. Those are struck out until only circles, and the paths between them, are left.
void SnapModel::find_joint_starts() {
  std::vector<TimedStepId> left;
  for (const TimedStepId step : task.steps.ids()) {
    if (!task.invariants[step].empty()) left.push_back(step);
  }
  const auto each_given = [&](TimedStepId step, const auto& visit) {
    for (const EffectId effect : task.ground.effects_of(task.steps[step].start)) {
      for (const FactId atom : task.ground.adds[effect]) visit(2 * atom + 1);
      for (const FactId atom : task.ground.deletes[effect]) visit(2 * atom);
    }
  };
  const auto each_needed = [&](TimedStepId step, const auto& visit) {
    for (const FactId fact : task.invariants[step]) {
      const std::optional<AtomLiteral> need = literal(fact);
      if (!need || (ways_of(sure_uses[task.steps[step].start], need->atom) & need->makers()))
        continue;
      visit(2 * need->atom + need->truth);
    }
  };
  Buffer<bool> is_given(deadline_), is_needed(deadline_);
  for (std::size_t before = kNone; left.size() < before;) {
    before = left.size();
    deadline_.tick(32 * left.size());
    is_given.assign(2 * task.atom_count(), false);
    is_needed.assign(2 * task.atom_count(), false);
    for (const TimedStepId step : left) {
      each_given(step, [&](std::size_t key) { is_given[key] = true; });
      each_needed(step, [&](std::size_t key) { is_needed[key] = true; });
    }
    const auto is_off_circles = [&](TimedStepId step) {
      bool gives = false, takes = false;
      each_given(step, [&](std::size_t key) { gives |= is_needed[key]; });
      each_needed(step, [&](std::size_t key) { takes |= is_given[key]; });
      return !gives || !takes;
    };
    left.erase(std::remove_if(left.begin(), left.end(), is_off_circles), left.end());
  }
  for (const TimedStepId step : left) traits[step].may_start_jointly = true;
}

void SnapModel::list_start_needs() {
  std::vector<FactId> needs;
  for (const TimedStepId step : task.steps.ids()) {
    deadline_.tick(16);
    const OperatorId start = task.steps[step].start;
    const Span<FactId> preconditions = task.ground.preconditions[start];
    needs.assign(preconditions.begin(), preconditions.end());
    for (const FactId fact : task.invariants[step]) {
      const std::optional<AtomLiteral> need = literal(fact);
      if (!need || traits[step].may_start_jointly || may_make(start, *need)) continue;
      if (std::find(needs.begin(), needs.end(), fact) == needs.end()) needs.push_back(fact);
    }
    start_needs.push_back(needs);
  }
}

// An amount that depends on the state is taken to be at least 0. No proof rests on this.
void SnapModel::check_metric() {
  const Numbers& numbers = task.numbers();
  const LinearForm metric = LinearForm::of(numbers, numbers.metric);
  const auto weight_of = [&](VariableId each) {
    return numbers.metric_sign * metric.weight_of(each);
  };
  has_monotone_cost = metric.is_linear() && weight_of(task.makespan_variable) >= 0;
  for (const LinearForm::Summand& summand : metric.summands) {
    has_monotone_cost &= !task.is_timed(task.item_of(summand.variable));
  }
  const auto look_at = [&](EffectId effect) {
    for (const GroundUpdate& update : task.ground.updates[effect]) {
      deadline_.tick(4 + metric.summands.size());
      const double weight = weight_of(update.variable);
      if (weight == 0) continue;
      const double amount = update.amount.is_constant() ? update.amount.constant : 1;
      has_monotone_cost &=
          is_additive(update.kind) && updated(update.kind, 0, amount) * weight >= 0;
    }
  };
  for (const TimedStepId step : task.steps.ids()) each_effect_of_step(task, step, look_at);
}

}  // namespace sofai::overlap
