// What is left of a plan that was made for an earlier state of the world.
#pragma once

#include <optional>
#include <string>

#include "validate/validator.h"

namespace sofai {

struct OldPlan {
  Plan steps;
  std::vector<Timing> timings;  // NaN where the text has none
  // The first text that is no step in any task of this domain, and so a mistake of the caller's.
  std::optional<std::string> unreadable;
};

// Reads every step that the task has, whether it applies or not. A step about an object that has
// gone is left out. A NUL byte must follow `text`.
OldPlan read_old_plan(PlanReader& reader, std::string_view text, Deadline& deadline);

struct Remainder {
  Plan steps;
  double value;  // of the validator's verdict
};

// The best suffix of `plan` that solves the task. Of equally good ones it is the shortest, so that
// a step which has been taken is never asked for again.
std::optional<Remainder> valid_remainder(Validator& validator, const Plan& plan,
                                         Deadline& deadline);

}  // namespace sofai
