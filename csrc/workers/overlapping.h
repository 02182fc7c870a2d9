// The workers for temporal tasks of any structure.
#pragma once

#include "workers/worker.h"

namespace sofai {

// Searches over starts and ends, and goes on as branch and bound once there is a plan.
void search_snaps(Worker& worker);

// Proves that there is no plan if a goal cannot be reached in time.
void test_deadlines(Worker& worker);

// Works out a cost that no schedule is below.
void bound_schedules(Worker& worker);

}  // namespace sofai
