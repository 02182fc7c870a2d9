// Schedules sequences of steps that another method has chosen, such as the routes of vehicles. They
// run side by side, and whichever can go first gets what they share. Each refill lasts only as long
// as the steps after it require.
#pragma once

#include "dispatch/execution.h"

namespace sofai::dispatch {

using Sequence = std::vector<TimedStepId>;

// Nothing if a step cannot be taken at any time. A refill that finds its supply full is left out.
std::optional<TimedPlan> schedule_sequences(const StepTable& table, Span<Sequence> sequences,
                                            Deadline& deadline);

}  // namespace sofai::dispatch
