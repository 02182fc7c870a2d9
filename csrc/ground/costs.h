#pragma once

#include "ground/ground_task.h"

namespace sofai {

// A counter is a variable that nothing but the metric reads. Where each change to one adds a fixed
// amount to the plan's cost, those changes become the costs of their effects. Also sorts the
// variables that remain into the lists of `task.numbers`.
void turn_counters_into_costs(GroundTask& task, Deadline& deadline);

}  // namespace sofai
