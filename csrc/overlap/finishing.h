// Turns a sequence that reaches the goal into a plan with times.
#pragma once

#include "overlap/snap_plan.h"

namespace sofai::overlap {

struct ScheduledStep {
  TimedStepId id;
  double start, duration;
};

// Drops needless steps (Nakhost and Müller, 2010) and needless length, as long as the cost does not
// rise, for about `work` ticks. The plan's last move is `kFinish`, before and after.
void drop_needless_steps(SnapPlan& plan, double work, Deadline& deadline);

// Each step starts as early as it can, and takes no longer than it must.
std::vector<ScheduledStep> schedule_of(SnapPlan& plan);

}  // namespace sofai::overlap
