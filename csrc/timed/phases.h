// An action's conditions and effects, by their moments.
#pragma once

#include <optional>

#include "pddl/task.h"

namespace sofai {

struct Phases {
  std::vector<Condition> conditions[3];
  Effect start, end;
  std::vector<const Condition*> bounds;
};

// An effect at the end may have conditions of an earlier moment. The action then has a case in
// which it needs them and has the effect, and cases in which it needs one of them to fail.
struct ActionCases {
  std::vector<Phases> cases;
  // False if a step may fit none: a condition over all fails only for a while, or a comparison is
  // undefined.
  bool are_complete = true;
};

// Nothing if such an effect is quantified, or if there would be very many cases.
std::optional<ActionCases> cases_of(const Action& action);

}  // namespace sofai
