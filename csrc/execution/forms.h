// Tasks that stand in for one that is under way, so that solvers need know nothing of a clock. In
// each, the clock is set back to 0 and no step is running. Both keep the numbers of the task's
// actions and objects.
#pragma once

#include "validate/timed_plan.h"

namespace sofai {

// The running steps have ended already, and what they touch is held back by prior uses until they
// really do. It has the structure of a task that has not begun, so all workers are at home in it.
// But no step can make use of a running one, so its lack of a plan proves nothing.
Task settled_task(const Task& task, Deadline& deadline);
// Whether the running steps can end with no help from others. If not, that form is of no use.
bool can_settle(const Task& task, Deadline& deadline);

// Whether a running step lacks what it needs over all, or will since the end of another or a timed
// literal undoes that. No plan can prevent it.
bool is_doomed(const Task& task, Deadline& deadline);

// The running steps that hold a window open, such as a door: their start brought about what some
// action may need, and their end undoes it.
std::vector<RunningStep> open_windows(const Task& task);

// The rest of each running step is an action of its own, which must start at once and which the
// goal asks for. It has exactly the plans of the task.
Task resumed_task(const Task& task, Deadline& deadline);

// A plan of a form as a plan of the task. `now` is what the form's clock reads.
TimedPlan in_time_of(const Task& task, const Plan& steps, Span<Timing> timings, double now = 0);

}  // namespace sofai
