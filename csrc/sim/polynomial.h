// Polynomials in time, and when their signs change. A polynomial is monotone between the roots of
// its derivative, so these are found first, and no touch or brief crossing is missed.
#pragma once

#include <array>
#include <optional>

namespace sofai {

constexpr int kMaxDegree = 16;
constexpr double kNegligibleRate = 1e-12;  // it may be no more than a rounding error

struct Polynomial {
  double at(double time) const {
    double value = coefficients[degree];
    for (int power = degree - 1; power >= 0; --power) value = value * time + coefficients[power];
    return value;
  }

  int degree = 0;
  std::array<double, kMaxDegree + 1> coefficients;  // the constant comes first
};

// The sign is 0 within `tolerance` of zero. From another sign this gives the first root or touch up
// to `span`, and from 0 the first time at which the polynomial is clear of the tolerance.
std::optional<double> first_sign_change(const Polynomial& polynomial, double span,
                                        double tolerance);

// 1 if it rises from time 0 on, -1 if it falls, and 0 if it changes only by rounding errors.
int direction_of(const Polynomial& polynomial);

}  // namespace sofai
