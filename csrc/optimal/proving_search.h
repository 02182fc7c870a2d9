#pragma once

#include "search/search.h"

namespace sofai {

// A search for a cheapest plan. Each path that it finds is cheaper than `cost_to_beat`, which
// becomes that path's cost. Once it is exhausted, no plan is cheaper than `cost_to_beat`. It gives
// up only where no plan is the cheapest, because some steps lower the cost whenever they are
// repeated.
class ProvingSearch : public Search {
 public:
  // No plan costs less, unless it also costs no less than `cost_to_beat`.
  double lower_bound() const { return lower_bound_; }

  std::optional<double> cost_to_beat;

 protected:
  bool can_win(double cost) const { return !cost_to_beat || is_cheaper(cost, *cost_to_beat); }

  double lower_bound_ = -std::numeric_limits<double>::infinity();
};

}  // namespace sofai
