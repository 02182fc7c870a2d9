// One step that a user gives as text, applied in any state.
#pragma once

#include <variant>

#include "sim/successors.h"
#include "validate/diagnosis.h"

namespace sofai {

// The state that follows the one that `successors` has entered, or why the step cannot be applied
// there. Text that is not exactly one step is refused. A NUL byte must follow `text`.
std::variant<State, Diagnosis> apply_step(Validator& validator, Successors& successors,
                                          std::string_view text, Deadline& deadline);

// The state that a plan reaches from `state`, with the marks of the task's constraints. All its
// steps must apply.
State state_with_marks(Validator& validator, State state, const Plan& plan, Deadline& deadline);

// Whether a plan can end in this state of a sequential task, as to its hard constraints.
bool meets_constraints(Validator& validator, const State& state, Deadline& deadline);

}  // namespace sofai
