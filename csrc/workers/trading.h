#pragma once

#include "search/best_first.h"
#include "workers/worker.h"

namespace sofai {

// Searches for a first plan as if all preferences had been given up. The other searches would tell
// apart the ways of giving them up, and could never prove that there is no plan.
Worker::Body ignore_preferences(BestFirstSearch::Settings settings);

// Looks for a better choice of the preferences to give up. See search/trading.h.
void trade_preferences(Worker& worker);

}  // namespace sofai
