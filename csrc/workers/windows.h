// Replans one window of the deordered plan at a time (after Siddiqui and Haslum, "Continuing Plan
// Quality Optimisation", JAIR 2015). The window's goal is what the rest of the plan needs.
#pragma once

#include "heuristics/heuristic.h"
#include "workers/worker.h"

namespace sofai {

// Each window gets a short run of weighted A*.
Worker::Body replan_windows(HeuristicFactory heuristic);

}  // namespace sofai
