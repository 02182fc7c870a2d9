// Facts about one object that never hold together, such as a tile's colour and a robot on it.
//
// It runs h² (Haslum and Geffner, AIPS 2000) on the task as projected to each object's facts. That
// finds fewer pairs than `Mutexes` does, but its work grows only in proportion to the task.
#pragma once

#include "ground/ground_task.h"
#include "pddl/task.h"

namespace sofai {

// For each of the task's goals in turn, the facts that it rules out. One may be listed twice.
Rows<FactId> rivals_of_goals(const Task& lifted, const GroundTask& task, Deadline& deadline);

}  // namespace sofai
