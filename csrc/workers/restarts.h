// Workers that search the whole task again, for a cheaper plan than the pool's.
#pragma once

#include "heuristics/heuristic.h"
#include "workers/worker.h"

namespace sofai {

// Meets the goals once, as a greedy dispatcher would: next the one that is cheapest to begin.
Worker::Body nearest_goal_first(HeuristicFactory heuristic);

// Runs A*, which raises the lower bound and can end in a proof. The heuristic must be admissible.
Worker::Body a_star(HeuristicFactory heuristic);

}  // namespace sofai
