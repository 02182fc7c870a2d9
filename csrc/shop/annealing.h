// Lowers the cost of any shop by simulated annealing on its activity list (Bouleimen and Lecocq,
// 2003). A move reorders activities or whole jobs, changes a mode, waits for a cheaper period or
// declines an order. Lateness and overspending are allowed at a price, which rises while they last.
#pragma once

#include "shop/incumbent.h"
#include "support/random.h"

namespace sofai::shop {

// The incumbent must have a list.
void anneal(const Shop& shop, Incumbent& incumbent, Random& random, Deadline& deadline);

}  // namespace sofai::shop
