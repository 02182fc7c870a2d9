#pragma once

#include <optional>

#include "pddl/task.h"

namespace sofai {

// If neither a step, a violation nor time can lower the task's cost: what that is at first. Under
// `maximize`, a cost is the metric with its sign changed.
std::optional<double> least_cost(const Task& task);

}  // namespace sofai
