// Turns a plan of a temporal task's one-step form into a timed plan.
#pragma once

#include <set>

#include "sim/plan.h"
#include "temporal/durations.h"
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
  double first_duration(ActionId action, const Binding& binding);

  // Whether a step's duration depends on the state.
  bool has_varying_durations() const { return has_varying_durations_; }

  TimedFootprints footprints;

 private:
  double duration_now(ActionId action, const Binding& binding) const;
  void take(const Action& action, Binding& binding, double duration);
  double free_start(const Timeline& timeline, const Footprint& step, double duration) const;
  bool is_taken(double time) const;

  const Task& task_;
  Deadline& deadline_;
  std::vector<PlannedDuration> durations_;  // by action
  bool has_varying_durations_ = false;
  World world_;
  bool is_in_initial_state_ = true;
  Change change_;
  std::set<double> taken_times_;  // of all happenings so far, where no two may coincide
};

}  // namespace sofai
