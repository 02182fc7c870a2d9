// The landmarks that a path has yet to reach, or to reach again (Richter and Westphal, JAIR 2010).
#pragma once

#include "heuristics/heuristic.h"

namespace sofai {

// Only for the task's own goal.
HeuristicFactory landmark_count();

}  // namespace sofai
