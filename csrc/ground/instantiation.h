#pragma once

#include "ground/ground_task.h"
#include "ground/grounding.h"

namespace sofai {

// Writes out every reachable action, and the axioms that its conditions need. The result is not
// ready for search: its costs are still counters, and effects do not yet set negated facts.
// Null if the goal can never hold.
std::unique_ptr<GroundTask> instantiate(const Task& task, const Grounding& grounding,
                                        Deadline& deadline);

}  // namespace sofai
