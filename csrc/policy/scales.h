// A model sees a number as a share of its function's scale, and so needs no units.
#pragma once

#include <cmath>

#include "pddl/task.h"
#include "support/deadline.h"

namespace sofai {

// By symbol, above 0. A function's scale is the largest size among its initial values and the fixed
// amounts that actions assign to it or compare it with, such as a tank's capacity.
std::vector<double> scales_of(const Task& task, Deadline& deadline);

// Maps any share into (-1, 1), and is steepest around 0, where a supply runs out.
inline float squashed(double share) {
  constexpr double kHalfway = 0.25;
  return std::isfinite(share) ? share / (std::abs(share) + kHalfway) : 0;
}

}  // namespace sofai
