// Some tasks name no goal for their jobs. They count the jobs that are done, wait for them all in
// a last step, or reward them in the metric. A job then shows as a *mark*: an atom that its steps
// turn, and that nothing turns back.
#pragma once

#include "timed/timed_task.h"

namespace sofai {

// Fills in the task's `itemised_goal` and `rewarded_goals`. It may add the negations of atoms to
// the facts.
void itemise_goals(TimedTask& task, Deadline& deadline);

}  // namespace sofai
