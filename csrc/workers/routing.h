// Routes vehicles, in a task whose vehicles share nothing but the orders that they serve. In any
// other task it ends at once.
#pragma once

#include "workers/worker.h"

namespace sofai {

void route_vehicles(Worker& worker);

}  // namespace sofai
