// New times for the steps of a plan that was made before something ran late, or a timed literal or
// a duration changed. The steps stay, and so does their order wherever it matters.
#pragma once

#include "execution/rehearsal.h"

namespace sofai {

struct Remains {
  TimedPlan plan;
  std::optional<Verdict> verdict;  // if it is valid, at all default tolerances
  bool has_moved = false;          // whether any step has had to, since the old times fail
};

// The steps of `old` that have not started, whether it lists the others or not. Where time counts
// in the metric, the plan ends as early as its order allows. Within that, steps keep their old
// starts.
Remains remains_of(Validator& validator, const TimedPlan& old, Deadline& deadline);

// When the task's running steps and this plan have all ended.
double end_of(const Task& task, const TimedPlan& plan);

// What can be expected of steps that have not started, if each starts as early as it may.
struct Forecast {
  std::vector<Timing> timings;
  std::vector<std::uint32_t> free_steps;  // that wait for no other step, and would be in time
  std::vector<std::uint32_t> late_steps;  // that miss a timed literal or a running step's end
  std::vector<std::uint32_t> held_steps;  // among the running ones: those that must not end yet
};

// The plan's times and `running_ends` may be out of date, but their order must be right.
Forecast forecast(const Task& task, const TimedPlan& plan, std::vector<double> running_ends,
                  Deadline& deadline);

}  // namespace sofai
