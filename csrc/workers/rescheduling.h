// Shortens a schedule by local search with threshold accepting (Dueck and Scheuer, 1990). One move
// reorders the steps. The other takes some out and plans anew for the goals that this opens, which
// is ruin and recreate (Schrimpf et al., 2000).
//
// Before there is a plan that meets the timed literals, it searches for one from the start.
#pragma once

#include "workers/worker.h"

namespace sofai {

void reschedule(Worker& worker);

}  // namespace sofai
