// Timed plans as the planner keeps them: with only steps that apply, and as text.
#pragma once

#include "validate/validator.h"

namespace sofai {

// The steps need not be in the order of their times. Those that were scheduled keep the order in
// which they apply one after another.
struct TimedPlan {
  Plan steps;
  std::vector<Timing> timings;
};

// Drops the step that fails and those listed after it, until none fails. The verdict is that of the
// remaining steps, but is invalid if any were dropped.
Verdict keep_what_applies(Validator& validator, TimedPlan& plan, Deadline& deadline);

// One line for each step in the order of their starts, such as "0.000: (move r0 w1 w2) [5.000]".
std::vector<std::string> timed_lines(const Task& task, const Plan& steps, Span<Timing> timings);

}  // namespace sofai
