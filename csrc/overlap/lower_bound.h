// A cost that no timed plan is below. The makespan is at least the critical path, and at least the
// load of each resource with the time before and after it (Carlier, EJOR 1982).
#pragma once

#include <functional>

#include "timed/structure.h"

namespace sofai::overlap {

// Reports a quick bound, and then one that takes the earliest times of the steps into account. No
// step may lower the task's metric (see sim/least_cost.h).
void bound_cost(const TimedModel& model, const std::function<void(double)>& report,
                Deadline& deadline);

}  // namespace sofai::overlap
