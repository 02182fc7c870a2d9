// Sequential tasks that stand in for a temporal one. Each keeps the numbers of its actions, objects
// and atoms, so that plans and states carry over.
#pragma once

#include "pddl/task.h"
#include "support/deadline.h"

namespace sofai {

// Each durative action is one step: its start, and then at once its end. Timed literals are left
// out. It refuses an action whose duration is the tightest of very many bounds.
Task one_step_task(const Task& temporal, Deadline& deadline);

// The same, for planning. A step costs its duration wherever the metric counts time, and whatever a
// timed literal ever allows is allowed from the start. So a plan of this task is only a candidate,
// which must be scheduled and validated. Nor does the lack of one prove anything, since steps may
// have to overlap.
Task planning_task(const Task& temporal, Deadline& deadline);

}  // namespace sofai
