// How exactly the times of a plan are taken. The rules are those of VAL.
#pragma once

namespace sofai {

constexpr double kDefaultTolerance = 0.001;
constexpr double kValTolerance = 0.01;  // the default of VAL and of sofai-val
// Times and durations that differ by less than this differ only by rounding.
constexpr double kTimeResolution = 1e-9;

struct Tolerance {
  // VAL makes no allowance for rounding, so its `rounding` is 0.
  constexpr Tolerance(double size, double rounding = kTimeResolution)
      : size(size), rounding(rounding) {}

  // Whether an event at `time` belongs to the happening that began at `first`.
  bool is_simultaneous(double first, double time) const {
    return time <= first + size / 10 + rounding;
  }

  double size;  // a duration may miss its bound by less than this
  double rounding;
};

}  // namespace sofai
