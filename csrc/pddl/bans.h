// A task in which some steps may not be taken, for finding plans that differ from known ones.
#pragma once

#include "pddl/task.h"

namespace sofai {

// Adds to the action's precondition that its arguments are not these. All numbers stay as they are.
void ban_step(ActionId action, Span<ObjectId> arguments, Task& task);

}  // namespace sofai
