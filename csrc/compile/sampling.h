// What processes and events do whatever the plan is, such as to a clock or to the price of power.
#pragma once

#include "pddl/task.h"
#include "support/deadline.h"

namespace sofai {

// Gives the discrete form of a task timed literals that follow such change in small steps.
void sample_what_follows_time(const Task& task, Task& discrete, Deadline& deadline);

}  // namespace sofai
