// What PDDL's numbers do. Lifted and ground states both go through these functions.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "pddl/formula.h"

namespace sofai {

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

// Numbers this close are equal, so that 0.1 + 0.2 is 0.3.
inline double tolerance_between(double left, double right) {
  constexpr double kAbsolute = 1e-9, kRelative = 1e-13;
  return kAbsolute + kRelative * std::min(std::abs(left), std::abs(right));
}

// Whether one cost is below another by more than rounding.
inline bool is_cheaper(double cost, double other) {
  if (std::isinf(cost) || std::isinf(other)) return cost < other;
  return other - cost > tolerance_between(cost, other);
}

// The result may be undefined or infinite.
inline double updated(Update::Kind kind, double old, double amount) {
  switch (kind) {
    case Update::kAssign:
      return amount;
    case Update::kIncrease:
      return old + amount;
    case Update::kDecrease:
      return old - amount;
    case Update::kScaleUp:
      return old * amount;
    default:
      return amount == 0 ? kUndefined : old / amount;
  }
}

// The update that does what an arithmetic operator does.
inline Update::Kind update_for(Expression::Kind operation) {
  static constexpr Update::Kind kUpdates[] = {Update::kIncrease, Update::kDecrease,
                                              Update::kScaleUp, Update::kScaleDown};
  return kUpdates[operation - Expression::kAdd];
}

inline bool is_additive(Update::Kind kind) {
  return kind == Update::kIncrease || kind == Update::kDecrease;
}

// Whether two updates of one fluent give the same result in either order (PDDL 2.1).
template <class Assignment>
bool commute(const Assignment& a, const Assignment& b) {
  return (is_additive(a.kind) && is_additive(b.kind)) ||
         (a.kind == Update::kAssign && b.kind == Update::kAssign && a.amount == b.amount);
}

}  // namespace sofai
