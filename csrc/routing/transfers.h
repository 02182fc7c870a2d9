// Many tasks let a vehicle put cargo down anywhere and pick it up again. Routes take each piece
// straight from where it is to where it must go, so they leave out all other handling of it.
#pragma once

#include "routing/usage.h"
#include "timed/structure.h"

namespace sofai::routing {

// The steps that are left.
std::vector<TimedStepId> without_transfers(const TimedTask& task, const Structure& structure,
                                           const Usage& usage, Deadline& deadline);

}  // namespace sofai::routing
