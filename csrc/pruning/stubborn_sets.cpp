#include "pruning/stubborn_sets.h"

namespace sofai {

StubbornSets::StubbornSets(const GroundTask& task, const Mutexes& mutexes, Deadline& deadline)
    : task_(task),
      deadline_(deadline),
      operators_(deadline),
      is_row_included_(deadline),
      is_included_(deadline),
      pending_(deadline) {
  assert(task.is_strips());
  operators_.group(kRoles * task.facts.size(), deadline, [&](auto put) {
    for (const OperatorId op : task.operators()) {
      if (mutexes.is_forbidden(op)) continue;
      const EffectId effect = task.first_effect(op);
      for (const FactId fact : task.adds[effect]) put(row_of(fact, kAdds), op);
      for (const FactId fact : task.deletes[effect]) put(row_of(fact, kDeletes), op);
      for (const FactId fact : task.preconditions[op]) put(row_of(fact, kNeeds), op);
    }
  });
}

void StubbornSets::prune(const GroundState& state, Buffer<OperatorId>& applicable) {
  is_row_included_.assign(operators_.size(), false);
  is_included_.assign(task_.operator_count(), false);
  pending_.clear();
  include(choose_missing(task_.goal, state), kAdds);
  std::uint32_t applicable_included = 0;
  while (!pending_.empty()) {
    const Span<OperatorId> row = operators_[pending_.pop_back()];
    deadline_.tick(2 + 3 * row.size());
    for (const OperatorId op : row) {
      if (std::exchange(is_included_[op], true)) continue;
      if (const FactId missing = choose_missing(task_.preconditions[op], state); missing != kNone) {
        include(missing, kAdds);
        continue;
      }
      if (++applicable_included == applicable.size()) return;
      const EffectId effect = task_.first_effect(op);
      for (const FactId fact : task_.deletes[effect]) include(fact, kNeeds);
      for (const FactId fact : task_.adds[effect]) include(fact, kDeletes);
    }
  }
  const auto is_left_out = [&](OperatorId op) { return !is_included_[op]; };
  applicable.resize(std::remove_if(applicable.begin(), applicable.end(), is_left_out) -
                    applicable.begin());
}

// Of the facts that do not hold, one that brings few operators into the set. kNone if all hold.
FactId StubbornSets::choose_missing(Span<FactId> condition, const GroundState& state) const {
  const auto adder_count = [&](FactId fact) { return operators_[row_of(fact, kAdds)].size(); };
  FactId chosen = kNone;
  for (const FactId fact : condition) {
    if (state.has(fact)) continue;
    if (is_row_included_[row_of(fact, kAdds)]) return fact;
    if (chosen == kNone || adder_count(fact) < adder_count(chosen)) chosen = fact;
  }
  return chosen;
}

void StubbornSets::include(FactId fact, Role role) {
  const std::size_t row = row_of(fact, role);
  if (!std::exchange(is_row_included_[row], true)) pending_.push_back(row);
}

}  // namespace sofai
