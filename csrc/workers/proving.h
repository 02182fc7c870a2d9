#pragma once

#include "workers/worker.h"

namespace sofai {

// Searches for a cheapest plan. It raises the lower bound, and can end in a proof.
void prove_optimality(Worker& worker);

}  // namespace sofai
