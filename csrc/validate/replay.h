// What each step of a plan does, for the verbose report of sofai-val.
#pragma once

#include <string>
#include <tuple>

#include "validate/validator.h"

namespace sofai {

struct Replay {
  // The fluent, its old value, the amount, and a word such as "increase".
  using Assignment = std::tuple<std::string, double, double, const char*>;
  // Deleted atoms, added atoms, assignments.
  using Outcome =
      std::tuple<std::vector<std::string>, std::vector<std::string>, std::vector<Assignment>>;

  // A time, and the steps, or their starts and ends, that happen then.
  using Happening = std::pair<double, std::vector<std::string>>;

  // In a hybrid task: how many happenings have taken place, the time, an event, and what it does.
  // Without an event, it has the values that have changed as time has passed.
  using Interlude = std::tuple<std::size_t, double, std::string, Outcome>;

  std::vector<Interlude> interludes;
  std::vector<Happening> happenings;  // of all the steps that can be read
  std::vector<Outcome> outcomes;      // of those that apply
};

Replay replay(Validator& validator, std::string_view text, double tolerance, Deadline& deadline);

}  // namespace sofai
