// A worker that searches the whole task again, for a cheaper plan than the pool's.
#pragma once

#include "heuristics/heuristic.h"
#include "workers/worker.h"

namespace sofai {

// Meets the goals once, as a greedy dispatcher would: next the one that is cheapest to begin.
Worker::Body nearest_goal_first(HeuristicFactory heuristic);

}  // namespace sofai
