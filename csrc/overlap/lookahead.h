// Takes as many moves of a relaxed plan as apply, as YAHSP does (Vidal, 2004).
#pragma once

#include "overlap/relaxed_plan.h"

namespace sofai::overlap {

// Pushes them onto the plan.
void look_ahead(SnapPlan& plan, std::vector<SnapMove> moves, Splitting splitting,
                Deadline& deadline);

}  // namespace sofai::overlap
