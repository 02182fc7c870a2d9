// Durations that effects read are as short as later needs allow. A step is first given its shortest
// duration, and is stretched when a later comparison fails for want of it.
#pragma once

#include "overlap/snap_plan.h"

namespace sofai::overlap {

// Pushes a move, for which it may stretch that move's step or earlier ones by the least that is
// enough. False, with the plan as it was, if nothing helps.
bool push_with_stretching(SnapPlan& plan, const SnapMove& move);

}  // namespace sofai::overlap
