#pragma once

#include "ground/ground_task.h"

namespace sofai {

// Makes an instantiated task ready for search. It leaves out what can never happen, the facts that
// never change, and what has no bearing on the goal or the cost. It takes `whole`'s numbers.
// Null if the goal is out of reach even when deletes are ignored.
std::unique_ptr<GroundTask> simplify(GroundTask& whole, Deadline& deadline);

}  // namespace sofai
