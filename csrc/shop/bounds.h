// What the precedences and the loads of the resources say about every schedule of a shop.
#pragma once

#include "shop/shop.h"

namespace sofai::shop {

// By activity: the least time from its start to the end of all that follow it.
std::vector<Time> tails_of(const Shop& shop);

// No schedule of the shop costs less.
double lower_bound_of(const Shop& shop, Deadline& deadline);

}  // namespace sofai::shop
