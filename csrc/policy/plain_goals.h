// A model sees a goal as a set of literals. Any other goal gets a stand-in: ground literals and
// comparisons that together imply it.
#pragma once

#include <memory>

#include "pddl/task.h"
#include "support/deadline.h"

namespace sofai {

inline bool is_basic_literal(const Condition& goal) {
  return goal.kind == Condition::kAtom && goal.atom.source != Source::kDerived;
}

// The task with the stand-in for its goal, or null if the goal is plain already. Atoms, states and
// plans mean the same in both.
//
// Universal conditions and derived predicates are written out. Of several ways to meet a condition,
// it takes the one that leaves least to do from the initial state, which may prove impossible. A
// conjunct for which it finds no way stays as it is.
std::unique_ptr<Task> with_plain_goals(const Task& task, Deadline& deadline);

}  // namespace sofai
