// Drops the resources that can never make an operation wait, so that a shop looks the same however
// its author has guarded it.
#pragma once

#include "shop/shop.h"

namespace sofai::shop {

// It also makes each claim whole where no two could share the resource, and numbers the resources
// that are left from 0.
void simplify_resources(Shop& shop, Deadline& deadline);

}  // namespace sofai::shop
