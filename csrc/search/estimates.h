#pragma once

#include <map>
#include <string>

#include "model/task_model.h"

namespace sofai {

// What each heuristic says of a task's initial state, by name. It lets tests look at the
// heuristics one by one. Empty if grounding shows that there is no plan.
std::map<std::string, double> estimate_initial_state(TaskModel& model, Deadline& deadline);

}  // namespace sofai
