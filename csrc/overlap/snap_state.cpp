#include "overlap/snap_state.h"

namespace sofai::overlap {

SnapState::SnapState(const SnapModel& model, Deadline& deadline)
    : model_(model),
      task_(model.task),
      deadline_(deadline),
      actual_(task_.initial_state),
      stretched_(actual_.values),
      passed_(deadline, task_.item_count(), 0),
      trail_(deadline) {}

void SnapState::set_duration(ChosenDuration duration) {
  actual_.values[task_.duration_variable] = duration.actual;
  stretched_[task_.duration_variable] = duration.stretched;
}

bool SnapState::is_within_stretch(FactId id) const {
  if (holds(id)) return true;
  const Fact& fact = task_.ground.facts[id];
  return model_.has_stretchable_steps && fact.kind == Fact::kComparison &&
         task_.numbers().holds(task_.numbers().comparisons[fact.comparison()], stretched_);
}

bool SnapState::depends_on_durations(FactId fact) const {
  if (!model_.has_stretchable_steps) return false;
  const auto differs = [&](ItemId item) {
    if (item < task_.atom_count()) return false;
    const std::uint32_t variable = item - task_.atom_count();
    return bits_of(actual_.values[variable]) != bits_of(stretched_[variable]);
  };
  const Span<ItemId> items = task_.items_read[fact];
  return model_.reads_duration(fact) || std::any_of(items.begin(), items.end(), differs);
}

bool SnapState::apply(OperatorId op) {
  const GroundTask& ground = task_.ground;
  const Span<ItemUse> sure = model_.sure_uses[op];
  uses_.assign(sure.begin(), sure.end());
  glances_.clear();
  happening_.clear();
  for (const EffectId effect : ground.effects_of(op)) {
    const Span<FactId> conditions = ground.conditions[effect];
    deadline_.tick(12 + 4 * conditions.size());
    if (task_.holds(conditions, actual_)) {
      happening_.push_back(effect);
      if (!conditions.empty()) model_.add_uses(effect, uses_);
      continue;
    }
    const auto fails = [&](FactId fact) { return !holds(fact); };
    const FactId failing = *std::find_if(conditions.begin(), conditions.end(), fails);
    task_.each_item(failing, [&](ItemId item) { glances_.push_back(item); });
  }
  if (happening_.size() > 1) merge_uses(uses_);
  if (!collect_assignments()) return false;
  for (const EffectId effect : happening_) {
    for (const FactId atom : ground.deletes[effect]) set_atom(atom, false);
  }
  for (const EffectId effect : happening_) {
    for (const FactId atom : ground.adds[effect]) set_atom(atom, true);
  }
  for (const auto& [variable, kind, amount, stretched_amount] : assignments_) {
    remember(variable);
    actual_.values[variable] = updated(kind, actual_.values[variable], amount);
    stretched_[variable] = updated(kind, stretched_[variable], stretched_amount);
    if (!std::isfinite(actual_.values[variable])) return false;
  }
  return true;
}

bool SnapState::collect_assignments() {
  const Numbers& numbers = task_.numbers();
  assignments_.clear();
  for (const EffectId effect : happening_) {
    for (const GroundUpdate& update : task_.ground.updates[effect]) {
      deadline_.tick(12 + assignments_.size());
      const double amount = numbers.value(update.amount, actual_.values);
      const double stretched =
          model_.has_stretchable_steps ? numbers.value(update.amount, stretched_) : amount;
      const Assignment next{update.variable, update.kind, amount, stretched};
      for (const Assignment& other : assignments_) {
        if (other.variable == next.variable && !commute(other, next)) return false;
      }
      assignments_.push_back(next);
    }
  }
  return true;
}

void SnapState::pass_next_change(ItemId item) {
  deadline_.tick(4);
  const double value = pending(item)[0].value;
  if (item < task_.atom_count()) {
    set_atom(FactId(item), value != 0);
  } else {
    const VariableId variable(item - task_.atom_count());
    remember(variable);
    actual_.values[variable] = stretched_[variable] = value;
  }
  ++passed_[item];
}

void SnapState::set_atom(FactId atom, bool truth) {
  trail_.push_back({atom, passed_[atom], static_cast<double>(actual_.has(atom)), 0});
  truth ? actual_.add(atom) : actual_.remove(atom);
}

void SnapState::remember(VariableId variable) {
  const ItemId item = task_.item_of(variable);
  trail_.push_back({item, passed_[item], actual_.values[variable], stretched_[variable]});
}

void SnapState::undo(std::uint32_t mark) {
  while (trail_.size() > mark) {
    const Before before = trail_.pop_back();
    passed_[before.item] = before.passed;
    if (before.item < task_.atom_count()) {
      const FactId atom(before.item);
      before.actual != 0 ? actual_.add(atom) : actual_.remove(atom);
    } else {
      actual_.values[before.item - task_.atom_count()] = before.actual;
      stretched_[before.item - task_.atom_count()] = before.stretched;
    }
  }
}

void SnapState::add_signature(std::vector<Word>& words, bool has_costs) const {
  deadline_.tick(actual_.bits.size() + actual_.values.size() + model_.timed_items.size());
  words.insert(words.end(), actual_.bits.begin(), actual_.bits.end());
  for (const ItemId item : model_.timed_items) words.push_back(passed_[item]);
  for (const VariableId variable : Ids<VariableId>(actual_.values.size())) {
    if (variable == task_.duration_variable || variable == task_.makespan_variable) continue;
    if (!has_costs && !model_.decides[task_.item_of(variable)]) continue;
    words.push_back(bits_of(actual_.values[variable]));
    if (model_.has_stretchable_steps) words.push_back(bits_of(stretched_[variable]));
  }
}

}  // namespace sofai::overlap
