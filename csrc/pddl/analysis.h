// What follows from a task as a whole.
#pragma once

#include "pddl/declarations.h"

namespace sofai {

// Orders derived predicates so that each is negated only in higher strata.
void stratify(Task& task, const Declarations& declarations, Deadline& deadline);

// Marks the counters that no condition or effect reads.
void find_tallies(Task& task);

// By symbol, with those of processes and events. Any other that is fluent follows the clock alone.
std::vector<bool> symbols_changed_by_actions(const Task& task);

// Whether a condition has the same truth in every state. One with a comparison counts only
// `with_numbers`, since neither it nor its negation need hold.
bool is_static(const Condition& condition, bool with_numbers = false);
bool reads_a_fluent(const Expression& expression);
bool has_continuous_effect(const Action& action);

// Keeps the first of equal goals, so that none counts twice towards correctness. The atoms must be
// numbered.
void drop_repeated_goals(Task& task, Deadline& deadline);

// Lists the language features that the task uses, whatever its :requirements say.
void find_features(Task& task);

}  // namespace sofai
