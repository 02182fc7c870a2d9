#include "sim/polynomial.h"

#include <cmath>

namespace sofai {
namespace {

// Ascending times.
struct Times {
  void add(double time) { items[count++] = time; }
  const double* begin() const { return items.data(); }
  const double* end() const { return items.data() + count; }

  std::array<double, kMaxDegree + 1> items;
  int count = 0;
};

Polynomial derivative_of(const Polynomial& polynomial) {
  Polynomial derivative;
  derivative.degree = polynomial.degree - 1;
  for (int power = 1; power <= polynomial.degree; ++power) {
    derivative.coefficients[power - 1] = power * polynomial.coefficients[power];
  }
  return derivative;
}

// A bound on how far it moves from its value at 0.
double largest_change(const Polynomial& polynomial, double span) {
  double change = 0;
  for (int power = polynomial.degree; power > 0; --power) {
    change = (change + std::abs(polynomial.coefficients[power])) * span;
  }
  return change;
}

// When it reaches `level`, which it crosses once between the two times. This is Newton's method,
// with bisection wherever that would leave the bracket.
double time_of_level(const Polynomial& polynomial, double level, double low, double high) {
  constexpr int kMostIterations = 200;
  const Polynomial slope = derivative_of(polynomial);
  const bool starts_below = polynomial.at(low) < level;
  double time = low;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    const double error = polynomial.at(time) - level;
    if (error == 0) break;
    ((error < 0) == starts_below ? low : high) = time;
    double next = time - error / slope.at(time);
    if (next == time) break;
    if (!(low < next && next < high)) next = low + (high - low) / 2;
    if (next == time) break;
    time = next;
  }
  return time;
}

// The ends of the pieces of [0, span] on which it is monotone.
Times monotone_pieces(const Polynomial& polynomial, double span) {
  Times ends;
  if (polynomial.degree > 1) {
    const Polynomial slope = derivative_of(polynomial);
    if (largest_change(slope, span) >= std::abs(slope.coefficients[0])) {
      double start = 0;
      for (const double end : monotone_pieces(slope, span)) {
        const double first = slope.at(start), last = slope.at(end);
        if ((first < 0 && last >= 0) || (first > 0 && last <= 0)) {
          ends.add(time_of_level(slope, 0, start, end));
        }
        start = end;
      }
    }
  }
  ends.add(span);
  return ends;
}

}  // namespace

std::optional<double> first_sign_change(const Polynomial& polynomial, double span,
                                        double tolerance) {
  const double first = polynomial.coefficients[0];
  const bool is_zero = std::abs(first) <= tolerance;
  if (!is_zero && std::abs(first) - largest_change(polynomial, span) > tolerance) {
    return std::nullopt;
  }
  double start = 0;
  for (const double end : monotone_pieces(polynomial, span)) {
    const double last = polynomial.at(end);
    if (is_zero) {
      const double clear = std::copysign(2 * tolerance, last);
      if (std::abs(last) > 2 * tolerance) return time_of_level(polynomial, clear, start, end);
      if (std::abs(last) > tolerance && end == span) return end;
    } else if (std::abs(last) <= tolerance) {
      return end;
    } else if ((last < 0) != (first < 0)) {
      return time_of_level(polynomial, 0, start, end);
    }
    start = end;
  }
  return std::nullopt;
}

int direction_of(const Polynomial& polynomial) {
  for (int power = 1; power <= polynomial.degree; ++power) {
    const double coefficient = polynomial.coefficients[power];
    if (std::abs(coefficient) > kNegligibleRate) return coefficient > 0 ? 1 : -1;
  }
  return 0;
}

}  // namespace sofai
