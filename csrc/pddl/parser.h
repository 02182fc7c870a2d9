#pragma once

#include <string>
#include <string_view>

#include "pddl/syntax.h"
#include "pddl/task.h"

namespace sofai {

struct Text {
  std::string file;  // for messages
  std::string_view content;
};

// Throws ParseError or OutOfTime.
Task parse_task(const Text& domain, const Text& problem, Deadline& deadline);

// All independent errors in two texts that `parse_task` refuses. Throws OutOfTime.
std::vector<ParseError> find_errors(const Text& domain, const Text& problem, Deadline& deadline);

}  // namespace sofai
