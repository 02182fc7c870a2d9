// A sequential task that stands in for a temporal one, in analyses where facts are never lost.
#pragma once

#include "pddl/task.h"
#include "support/deadline.h"

namespace sofai {

// Whatever such an analysis rules out here is impossible in the temporal task. The numbers of
// actions, objects and atoms stay, and a last action stands for all the timed literals.
//
// An action is the start of a durative one. Its end is a nested effect of the moment `kEnd`, since
// other steps may supply in the meantime what the end needs or reads.
Task optimistic_task(const Task& temporal, Deadline& deadline);

// In that task, a step whose duration is fixed needs it to be at least 0. Whether this is such a
// condition, whose first side is then the duration.
bool is_duration_test(const Condition& condition);

// In that task, an `over all` condition may have the alternative that its step takes no time. This
// gives the condition without it.
const Condition& as_written(const Condition& condition);

}  // namespace sofai
