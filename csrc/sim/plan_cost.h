#pragma once

#include "sim/plan.h"
#include "support/deadline.h"

namespace sofai {

// A plan's metric, with the lower the better, or its length if the task has none. Its steps must be
// applicable.
double cost_of_plan(const Task& task, const Plan& plan, Deadline& deadline);

}  // namespace sofai
