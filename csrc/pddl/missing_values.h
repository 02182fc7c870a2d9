// A value that :init forgets forbids, in silence, every step that reads it. This finds such values
// without grounding, where types and static facts show plainly which ones an action reads.
#pragma once

#include "pddl/places.h"

namespace sofai {

// What comes of reading a function that has no value.
enum class Harm { kBlocksStep, kStartsFromZero, kOther };

// NaN if it has none.
double initial_value(const Task& task, Atom fluent);

// Whether the initial state gives the function a value for all arguments of their types.
bool has_all_values(const Task& task, SymbolId function);

// Says that `reader` reads `missing` through the function that is written as `function`.
Finding missing_value(const Task& task, Owner reader, const std::string& function, Atom missing,
                      Harm harm);

// `is_assigned` tells, by symbol, the functions that an action can give a first value.
std::vector<Finding> find_missing_values(const Task& task, const std::vector<bool>& is_assigned,
                                         Deadline& deadline);

}  // namespace sofai
