// How near one can get to a goal that cannot be reached.
#pragma once

#include <string>

#include "model/task_model.h"

namespace sofai {

// A short greedy search finds the state with the shortest relaxed plan, and follows that plan until
// it sticks. The sentences give the steps, and what is lacking then. There are none if the goal has
// no relaxed plan.
std::vector<std::string> nearest_approach(TaskModel& model, Deadline& deadline);

}  // namespace sofai
