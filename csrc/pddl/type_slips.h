// Slips with types, which the planner and the validator would otherwise accept in silence.
#pragma once

#include "pddl/places.h"

namespace sofai {

// Atoms with an argument that can never have the declared type. sofai-val knows these findings by
// the words "can never be of type".
std::vector<Finding> find_wrong_arguments(const Task& task, ObjectId typed_objects,
                                          Deadline& deadline);
std::vector<Finding> find_wrong_arguments_in_goals(const Task& task, Deadline& deadline);

// Objects that are declared twice, with types that play different parts in the domain.
std::vector<Finding> find_names_with_two_types(const Task& task, Deadline& deadline);

// Which types are this one or lie above it, apart from `object`.
std::vector<bool> supertypes_of(const Task& task, TypeId type, Deadline& deadline);

}  // namespace sofai
