// Which constraints and preferences a plan violates, and when.
#pragma once

#include "validate/diagnosis.h"

namespace sofai {

// Whether it has any, hard or soft, also in its actions.
bool has_constraints(const Task& task);

// Checks a plan, and gives its diagnosis with the violations. A NUL byte must follow `text`.
Diagnosis diagnose_with_violations(Validator& validator, std::string_view text, double tolerance,
                                   Deadline& deadline);

}  // namespace sofai
