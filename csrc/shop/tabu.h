// Shortens a flexible job shop by tabu search on a critical path. A move takes an activity to the
// front or the back of its block, or one at either end into it (N7 of Zhang, Li, Guan and Rao,
// 2007), or to another machine (Mastrolilli and Gambardella, 2000). It is priced from heads and
// tails, as by Balas and Vazacopoulos (1998). Each search starts on the path between two good
// schedules (Peng, Lü and Cheng, 2015).
#pragma once

#include "shop/incumbent.h"
#include "support/random.h"

namespace sofai::shop {

// Whether only the makespan counts, and each operation needs at most one resource, and all of it.
bool is_job_shop(const Shop& shop);

// The incumbent must have a list, with all modes chosen.
void search_with_tabu(const Shop& shop, Incumbent& incumbent, Random& random, Deadline& deadline);

}  // namespace sofai::shop
