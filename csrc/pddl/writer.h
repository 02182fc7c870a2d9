#pragma once

#include <string>
#include <utility>

#include "pddl/task.h"
#include "support/deadline.h"

namespace sofai {

// The task as a domain and a problem in the most conventional PDDL, for outside planners. Action
// i is named a<i> and object j is named o<j>.
std::pair<std::string, std::string> write_plain(const Task& task, Deadline& deadline);

// The conjuncts of the goal with its preferences, and those of the problem's own :constraints.
std::vector<std::string> goal_texts(const Task& task);
std::vector<std::string> constraint_texts(const Task& task);

// The task's problem as PDDL for its own domain, with its own names.
std::string write_problem(const Task& task, Deadline& deadline);

}  // namespace sofai
