// Workers for tasks whose difficulty lies in their numbers.
#pragma once

#include "numeric/numeric_search.h"
#include "workers/worker.h"

namespace sofai {

// Runs the searches in turn, each until it loses patience, and with more patience each time. If one
// runs out of states, there is no plan. If one finds the best plan so far, they all go on to look
// for cheaper ones.
Worker::Body numeric_searches(std::vector<NumericSearch::Settings> searches);

}  // namespace sofai
