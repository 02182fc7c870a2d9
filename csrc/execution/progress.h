// A temporal task as it stands at a later time. The validator carries the steps out, so a task that
// has moved on judges the rest of a plan exactly as the first task judges the whole.
#pragma once

#include <variant>

#include "validate/diagnosis.h"

namespace sofai {

// The later task, or why the steps do not lead there.
using Progress = std::variant<Task, Diagnosis>;

// Carries out `plan` up to `scope.until`, which must not lie before the task's time. A NUL byte
// must follow the text, here and below.
Progress task_after(Validator& validator, std::string_view plan, RunScope scope,
                    Deadline& deadline);

// A step with its start and its duration is started, and the clock then reads its start. Any other
// is taken whole and as soon as it can be, and the clock then reads its end.
Progress task_after_step(Validator& validator, std::string_view step, Deadline& deadline);

// Gives these atoms and fluents in the task's initial state the values that they have in `world`.
void copy_into_initial_state(const World& world, std::vector<Atom> atoms, Task& task);

}  // namespace sofai
