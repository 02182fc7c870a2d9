// A plan from any source as a list of errands.
#pragma once

#include "dispatch/roster.h"

namespace sofai::dispatch {

// The steps of the plan that the task still has, in the order of their starts. Each waits for its
// old start, so that the robots share lifts and doors as they did.
std::vector<Move> moves_in(const StepTable& table, const TimedPlan& plan, Deadline& deadline);

// Each key step that serves a goal becomes an errand, with the steps that lead up to it. Any other
// step is left out, since the roster plans anew for what is missing.
Errands errands_of(Span<Move> moves, const Roster& roster);

// The same errands, with each step as early as it can be.
Errands without_waits(Errands errands);

}  // namespace sofai::dispatch
