// Universal conditions written out, object by object.
#pragma once

#include "pddl/task.h"
#include "support/deadline.h"

namespace sofai {

// The conjuncts of a condition that has no free variable, without those that static facts settle.
// Each `forall` among them gives way to its instances, for as long as there are at most `most`.
std::vector<Condition> expanded(const Task& task, const Condition& condition, std::size_t most,
                                Deadline& deadline);

// The task with its goals so expanded, or nothing if none of them is universal. It has the same
// plans.
std::optional<Task> with_expanded_goals(const Task& task, Deadline& deadline);

}  // namespace sofai
