// Faults in a task's processes and events that show without any plan.
#pragma once

#include "pddl/places.h"
#include "support/deadline.h"

namespace sofai {

// The events whose effects cannot make their preconditions false. This follows from the text alone.
std::vector<Finding> find_endless_events(const Task& task, Deadline& deadline);

// The fault that the validator meets when time passes and no step is taken, if it meets one soon.
std::optional<Finding> find_fault_without_steps(const Task& task, Deadline& deadline);

}  // namespace sofai
