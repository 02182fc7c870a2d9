// Schedules a shop: first by priority rules, and then by the search that suits it best.
#pragma once

#include "shop/incumbent.h"

namespace sofai::shop {

// It goes on until no schedule can be better, or the deadline stops it.
void solve(const Shop& shop, Incumbent::Outlet outlet, std::uint64_t seed, Deadline& deadline);

}  // namespace sofai::shop
