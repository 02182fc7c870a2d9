// A cost that no timed plan is below. The makespan is at least the critical path, and at least the
// load of each resource with the time before and after it (Carlier, EJOR 1982).
#pragma once

#include "overlap/snap_model.h"

namespace sofai::overlap {

// No step may lower the task's metric (see sim/least_cost.h).
double least_cost_of_schedule(const SnapModel& model, const Structure& structure,
                              Deadline& deadline);

}  // namespace sofai::overlap
