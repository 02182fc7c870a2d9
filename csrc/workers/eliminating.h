#pragma once

#include "workers/worker.h"

namespace sofai {

// Runs action elimination once on each solution that the others have found.
void eliminate_from_each_solution(Worker& worker);

}  // namespace sofai
