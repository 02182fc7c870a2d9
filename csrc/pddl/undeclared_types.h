// A type that :types leaves out is read as a type of its own, directly under `object`. That is its
// plain meaning only if nothing in the task suggests that it lies above or below another type.
#pragma once

#include "pddl/declarations.h"

namespace sofai {

// Warns of each undeclared type, or fails at one whose meaning is not plain. The task's initial
// state must have been stored.
void judge_undeclared_types(Task& task, const Declarations& declarations, Deadline& deadline);

}  // namespace sofai
