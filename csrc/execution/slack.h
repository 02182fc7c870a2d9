// What each step of a plan waits for, and how long it could be put off.
#pragma once

#include "validate/timed_plan.h"

namespace sofai {

// Steps are numbered as in the plan, and the task's running steps follow them.
struct ScheduledStep {
  Timing timing;
  // How much later it can start without delaying the end of the plan, or making any step miss a
  // timed literal.
  double slack;
  // Its start needs the ends and the starts of these. What follows from the rest is left out.
  std::vector<std::uint32_t> after_ends = {}, after_starts = {};
  std::vector<std::uint32_t> outlasts = {};  // its end needs the start or the end of these
};

// All steps must apply. Those of a sequential task have no timings: each then lasts 1, and starts
// as early as it can.
std::vector<ScheduledStep> schedule_of(const Task& task, const TimedPlan& plan, Deadline& deadline);

}  // namespace sofai
