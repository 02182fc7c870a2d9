// Tasks rewritten into the part of PDDL that an outside planner handles rightly. A rewritten task
// has the same plans, in the same order of cost if it has costs.
#pragma once

#include <string>
#include <utility>

#include "pddl/task.h"
#include "support/deadline.h"

namespace sofai {

enum class NumberForm {
  kAsWritten,
  kNone,        // for a task that has only counters
  kWholeCosts,  // for one in which `find_costs` also meets no obstacle
};

// The domain and the problem, as `write_plain` gives them. With `goal_as_action`, a goal that is
// not a conjunction of literals becomes the precondition of one more action, which ends every plan.
std::pair<std::string, std::string> write_rewritten(const Task& task, NumberForm numbers,
                                                    bool goal_as_action, Deadline& deadline);

// Whether a derived predicate depends on itself through a universal condition. Planners that write
// "forall" as "not exists not" cannot stratify such rules.
bool recurses_through_forall(const Task& task, Deadline& deadline);

bool negates_derived_predicate(const Task& task);

}  // namespace sofai
