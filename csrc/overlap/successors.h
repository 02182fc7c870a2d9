// The moves that may follow a plan.
#pragma once

#include "overlap/relaxed_plan.h"

namespace sofai::overlap {

// Appends them. It looks only at the state, so pushing one can still fail.
void list_moves(const SnapPlan& plan, Splitting splitting, Deadline& deadline,
                std::vector<SnapMove>& moves);

// Whether the conditions of a move hold, or might with other durations.
bool may_apply(const SnapPlan& plan, const SnapMove& move);

// Pushes a move. Where that is needed, it stretches steps, leaves the plan open, or first waits for
// the timed literals that the move is too late for.
bool make_move(SnapPlan& plan, SnapMove move, Splitting splitting);

}  // namespace sofai::overlap
