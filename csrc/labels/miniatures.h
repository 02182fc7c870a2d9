// Makes small problems from a large one without grounding, by contraction.
//
// To drop a block from the middle of a tower leaves the one above in the air, and to drop places
// from a map cuts it apart. So an object that goes is merged into a neighbour that stays.
#pragma once

#include "labels/object_index.h"

namespace sofai {

// The task with only these objects, and the facts, values and goals among them. The stacks of the
// initial state and of the goal close up. A *stack* is a chain of facts that can change, such as
// (on a b) and (on b c). An object that stays takes over the facts of those that were next to it,
// such as being clear or on the table.
Task restricted_to(const Task& task, const ObjectSet& objects, Deadline& deadline);

// A task with about `size` of the objects, drawn from all kinds, and with what those depend on.
// Stacks close up, and so do maps and scales of numbers. It may have no goal, or no plan.
Task miniature(const Task& task, std::size_t size, std::uint64_t seed, Deadline& deadline);

}  // namespace sofai
