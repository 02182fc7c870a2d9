// Which constraints and preferences a plan violates, and when.
#pragma once

#include "validate/diagnosis.h"

namespace sofai {

// Checks a plan, and gives its diagnosis with the violations. A NUL byte must follow `text`.
Diagnosis diagnose_with_violations(Validator& validator, std::string_view text, double tolerance,
                                   Deadline& deadline);

}  // namespace sofai
