// Timed plans as the planner keeps them: with only steps that apply, and as text. A step applies if
// it does so at the default tolerances of `sofai validate`, of sofai-val and of VAL.
#pragma once

#include "validate/validator.h"

namespace sofai {

// The steps need not be in the order of their times. Those that were scheduled keep the order in
// which they apply one after another.
struct TimedPlan {
  Plan steps;
  std::vector<Timing> timings;
};

// The verdict at the first default tolerance at which a step fails. Otherwise it is the one with
// the fewest goals met, and sofai's own in a tie: happenings that merge can change what a `when`
// does.
Verdict strictest_verdict(Validator& validator, const Plan& steps, Span<Timing> timings,
                          Deadline& deadline);

// Steps that are only too close for VAL are moved apart, and keep their durations. Otherwise it
// drops the step that fails and those listed after it, until none fails. The verdict is that of the
// remaining steps, but is invalid if any were dropped.
Verdict keep_what_applies(Validator& validator, TimedPlan& plan, Deadline& deadline);

// Delays the steps of a plan with nominal times (see Spacing) until those that interfere are apart.
// Nothing unless the plan is then valid.
std::optional<Verdict> space_out(Validator& validator, TimedPlan& plan, Deadline& deadline);

// Such as "0.000: (move r0 w1 w2) [5.000]". A number that is NaN is left out.
std::string timed_line(std::string_view step, Timing timing);
// One line for each step, in the order of their starts. A plain action has the duration 0, since
// PlanSys2 expects one on every line.
std::vector<std::string> timed_lines(const Task& task, const Plan& steps, Span<Timing> timings);

}  // namespace sofai
