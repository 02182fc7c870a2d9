#include "finite/variables.h"

#include "finite/mutex_groups.h"

namespace sofai {

FiniteVariables::FiniteVariables(const GroundTask& task, Deadline& deadline)
    : groups_(deadline), finite_facts_(deadline, task.facts.size(), {kNone, kNoFact}) {
  add_single_facts(task, deadline);
}

FiniteVariables::FiniteVariables(const GroundTask& task, const Mutexes& mutexes, Deadline& deadline)
    : groups_(deadline), finite_facts_(deadline, task.facts.size(), {kNone, kNoFact}) {
  for (const MutexGroup& group : disjoint_mutex_groups(task, mutexes, deadline)) add(group);
  add_single_facts(task, deadline);
}

void FiniteVariables::add(Span<FactId> group) {
  FiniteValue value = kNoFact;
  for (const FactId fact : group) finite_facts_[fact] = {FiniteId(size()), ++value};
  groups_.push_back(group);
}

void FiniteVariables::add_single_facts(const GroundTask& task, Deadline& deadline) {
  for (const FactId fact : task.facts.ids()) {
    deadline.tick(2);
    const bool has_variable = finite_facts_[fact].variable != kNone;
    if (task.facts[fact].is_set_by_effects() && !has_variable) add({&fact, 1});
  }
}

}  // namespace sofai
