// Turns a plan of a temporal task's one-step form into a timed plan.
#pragma once

#include <set>

#include "temporal/plan_durations.h"
#include "temporal/timeline.h"

namespace sofai {

// It belongs to one thread.
class Scheduler {
 public:
  // `task` is the temporal one. Both must outlive the scheduler.
  Scheduler(const Task& task, Deadline& deadline);

  // The timing of each step, up to the first that has no duration or misses a timed literal.
  std::vector<Timing> schedule(const Plan& plan);

  // The duration of a step in the initial state, or NaN.
  double first_duration(ActionId action, const Binding& binding) {
    return durations_.at_first(action, binding);
  }

  // Whether a step's duration depends on the state.
  bool has_varying_durations() const { return durations_.vary(); }

  TimedFootprints footprints;

 private:
  double free_start(const Timeline& timeline, const Footprint& step, double duration) const;
  bool is_taken(double time) const;

  const Task& task_;
  Deadline& deadline_;
  PlanDurations durations_;
  std::set<double> taken_times_;  // of all happenings so far, where no two may coincide
};

}  // namespace sofai
