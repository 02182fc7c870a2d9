// Why a plan is invalid. This is worked out only on request, so scoring plans does not pay for it.
#pragma once

#include <string>

#include "validate/validator.h"

namespace sofai {

// A condition that does not hold.
struct Unmet {
  enum Kind { kMakeTrue, kMakeFalse, kAll, kAny, kFormula, kDerived };

  Kind kind;
  std::string text;
  std::string values;        // of the fluents that a comparison reads: "(fuel t1) = 3"
  std::vector<Unmet> parts;  // of kAll and kAny
};

// An instance of a constraint or a preference that a plan does not meet.
struct Violation {
  std::string name;  // of a preference, or empty
  std::string text;
  std::optional<double> time;  // nothing if it is only the end of the plan that shows it
};

struct Diagnosis {
  std::string cause;  // empty for a valid plan
  std::string step;   // as written where it could not be read, else in the standard form
  std::size_t line = 0;
  std::string detail;  // of a fault other than unmet conditions
  std::string hint;    // a near name
  std::vector<Unmet> precondition, goals;
  std::vector<Violation> violations;  // see validate/violations.h
  // Of a step of a timed plan that fails as it runs:
  std::optional<double> time;
  std::string moment;  // "at start", "over all" or "at end"; empty if the action is not durative
};

// `verdict` must be the validator's latest.
Diagnosis diagnose(Validator& validator, const Verdict& verdict, Deadline& deadline);

}  // namespace sofai
