// When a step may start, and what it then costs, as far as that depends on the timed literals.
#pragma once

#include "shop/needs.h"
#include "shop/shop.h"

namespace sofai::shop {

// Happenings that interfere are this far apart.
constexpr Time kGap = static_cast<Time>(kSeparation / kTimeGrid + 0.5);

// The first point of the grid at this time or after it.
Time time_at_or_after(double time);

class PeriodFinder {
 public:
  // `weights` says what one more of each variable costs.
  PeriodFinder(const NeedIndex& needs, const Values& weights, Deadline& deadline);

  // `timed` are those of the step's needs that no other step has a say in. Empty if it cannot run.
  std::vector<Period> periods_of(TimedStepId step, double duration, const std::vector<Need>& timed);

 private:
  // The stretch from one timed literal to the next, with its cost if the step's needs hold in it.
  struct Stretch {
    double from, to, cost;
  };

  std::vector<Stretch> stretches(TimedStepId step, Moment moment, const std::vector<Need>& timed);
  double cost_of(const std::vector<EffectId>& effects) const;

  const NeedIndex& needs_;
  const TimedTask& task_;
  const Values& weights_;
  Deadline& deadline_;
  GroundState state_;  // the initial one between calls
};

}  // namespace sofai::shop
