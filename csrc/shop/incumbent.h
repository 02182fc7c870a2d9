// The best schedule that the searches of one shop have found, and its way out to the caller.
#pragma once

#include "shop/builder.h"

namespace sofai::shop {

class Incumbent {
 public:
  struct Outlet {
    // The searches call it often. It tells whether a schedule of this cost is worth an offer now.
    std::function<bool(double cost)> is_offer_due;
    // Takes steps in order of their starts. False if they are no plan.
    std::function<bool(const std::vector<ScheduledStep>&)> offer;
  };

  Incumbent(const Shop& shop, Outlet outlet, Deadline& deadline);

  // `score` is that of the list's schedule, or worse.
  void consider(const ActivityList& list, const Score& score);
  // Hands over what is new, if that is due. False once there is no point in searching on.
  bool keep_searching();

  // It may be infeasible. Its order is empty until a list has been considered.
  const ActivityList& list() const { return list_; }
  const Score& score() const { return score_; }

 private:
  void offer();

  const Shop& shop_;
  const Outlet outlet_;
  Deadline& deadline_;
  const double lower_bound_;
  double give_up_at_;  // in ticks, until a schedule has been accepted
  ActivityList list_;
  Score score_;
  bool is_new_ = false;
  std::uint32_t refusals_ = 0;  // in a row
};

}  // namespace sofai::shop
