// Slips of logic that leave a task readable, but change which plans are valid. The parser warns of
// them, so each search for them is about linear in the task's size, and grounds nothing.
#pragma once

#include "pddl/places.h"

namespace sofai {

// Slips with types, and preconditions that contradict themselves. The objects from
// `typed_objects` on have no type yet, and so fit anywhere.
std::vector<Finding> find_slips_in_formulas(const Task& task, ObjectId typed_objects,
                                            Deadline& deadline);

// Predicates that the goal depends on and nothing makes true, and functions that are read without a
// value.
std::vector<Finding> find_gaps_in_init(const Task& task, Deadline& deadline);

}  // namespace sofai
