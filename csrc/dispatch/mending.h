// Carries out a list of errands that may no longer fit together, and mends it on the way. An errand
// that fails is put off, an order that is not finished gets further errands, and a goal that cannot
// be met loses all of its errands.
#pragma once

#include "dispatch/roster.h"

namespace sofai::dispatch {

// The roster then has the mended list, in place of its own. Returns the goals that are missed, or
// nothing if there are more than `most_missed`.
std::optional<std::vector<GoalNumber>> mend(Roster& roster, Errands list, std::size_t most_missed,
                                            Random& random, Deadline& deadline);

}  // namespace sofai::dispatch
