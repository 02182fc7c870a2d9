#pragma once

#include "workers/worker.h"

namespace sofai {

// Looks for a better choice of the preferences to give up. See search/trading.h.
void trade_preferences(Worker& worker);

}  // namespace sofai
