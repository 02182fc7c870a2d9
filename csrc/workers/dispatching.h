#pragma once

#include "workers/worker.h"

namespace sofai {

// Runs the dispatcher of dispatch/dispatcher.h. It takes more of the work while its plan is the
// best.
void dispatch_and_anneal(Worker& worker);

}  // namespace sofai
