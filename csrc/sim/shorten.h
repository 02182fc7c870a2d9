#pragma once

#include "sim/plan.h"
#include "support/deadline.h"

namespace sofai {

// Action elimination in the lifted task. What is left meets as many goals, at no worse a
// value. `plan` must be applicable. When the
// deadline passes, it returns what it has.
Plan shorten(const Task& task, Plan plan, Deadline deadline);

// The time for shortening a plan: half as long as it took to find, counted from when that work
// `began`, and at most half of the time that is left.
inline Deadline for_polishing(const Deadline& deadline, double began) {
  // A plan that was found at once still gets enough time to be shortened in full.
  constexpr double kLeastSeconds = 0.002;
  const double earned = kLeastSeconds + (Deadline::now() - began) / 2;
  return deadline.portion(std::min(deadline.left() / 2, earned));
}

}  // namespace sofai
