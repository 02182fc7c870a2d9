// The values that a number may take, as in the interval relaxation of numeric planning (Aldinger,
// Mattmüller and Göbelbecker, "Complexity of Interval Relaxed Numeric Planning", KI 2015).
#pragma once

#include "sim/arithmetic.h"

namespace sofai {

// By default it is empty, which stands for a number that never has a value.
struct Interval {
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();

  static Interval of(double value) {
    return std::isnan(value) ? Interval() : Interval{value, value};
  }
  static Interval everything() { return {-kInfinity, kInfinity}; }

  bool is_empty() const { return low > high; }

  double low = kInfinity, high = -kInfinity;
};

// The results of one operation on any two values.
inline Interval updated(Update::Kind kind, Interval old, Interval amount) {
  if (kind == Update::kAssign) return amount;
  if (old.is_empty() || amount.is_empty()) return {};
  if (kind == Update::kScaleDown && amount.low <= 0 && amount.high >= 0) {
    return amount.low == amount.high ? Interval() : Interval::everything();
  }
  Interval results;
  for (const double left : {old.low, old.high}) {
    for (const double right : {amount.low, amount.high}) {
      const double result = updated(kind, left, right);
      if (std::isnan(result)) return Interval::everything();  // as for infinity times 0
      results = {std::min(results.low, result), std::max(results.high, result)};
    }
  }
  return results;
}

// Whether a value of `left` can be above one of `right`, or else equal to it unless `is_strict`.
inline bool may_exceed(Interval left, Interval right, bool is_strict) {
  if (left.is_empty() || right.is_empty()) return false;
  if (std::isinf(left.high) || std::isinf(right.low)) return true;
  const double tolerance = tolerance_between(left.high, right.low);
  return is_strict ? left.high - right.low > tolerance : right.low - left.high <= tolerance;
}

}  // namespace sofai
