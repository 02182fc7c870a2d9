// Proves that a goal cannot be reached in time.
//
// The relaxed graph alone lets a robot be everywhere at once. So it gets a floor for each step that
// needs what earlier steps gave while a state variable had another value: the time to get from
// there to here is added, as in h² with time (Haslum and Geffner, 2001).
#pragma once

#include "overlap/snap_model.h"

namespace sofai::overlap {

// One link in the chain that makes a step late.
struct Delay {
  enum Kind {
    kTimedLiteral,  // `fact` comes at `time`
    kStart,         // `step` cannot start before `time`
    kEnd,           // or end
    kTravel,        // it takes `time` to get from `fact` to `destination`
  };

  Kind kind;
  double time;
  TimedStepId step = kNone;
  FactId fact = kNone, destination = kNone;
};

struct MissedDeadline {
  FactId goal;
  // The last is about a step on the way to the goal that needs `window`.
  std::vector<Delay> chain;
  FactId window;
  // The latest time at which that stops holding for good.
  double closes;
  // Above 0 if the step needs it over all for this long.
  double length;
};

// If there is one, then no plan is valid at any tolerance up to that of VAL.
std::optional<MissedDeadline> find_missed_deadline(const SnapModel& model, Deadline& deadline);

// Times that no plan is ahead of, by the same reasoning.
struct Earliest {
  std::vector<double> starts;  // by step
  double goal = 0;             // of the goals that only steps can meet
};
Earliest earliest_times(const SnapModel& model, Deadline& deadline);

// A step of duration 0 that clashes with itself, if the goal cannot be reached without such steps.
std::optional<TimedStepId> find_needed_unusable_step(const SnapModel& model, Deadline& deadline);

}  // namespace sofai::overlap
