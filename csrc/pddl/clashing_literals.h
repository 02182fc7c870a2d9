// Timed literals that interfere with each other, so that every plan fails at their time.
#pragma once

#include "pddl/places.h"
#include "pddl/tolerance.h"
#include "support/deadline.h"

namespace sofai {

// The places of two literals in `Task::timed_literals`.
struct LiteralClash {
  std::uint32_t earlier, later;
};

// The first two simultaneous literals that add and delete one atom, or that both set one fluent.
std::optional<LiteralClash> first_clash(const Task& task, Tolerance tolerance, Deadline& deadline);

// "(at 2 (open)) and (at 2 (not (open))) interfere".
std::string clash_text(const Task& task, LiteralClash clash);

// A warning for the first clash at VAL's default tolerance.
std::vector<Finding> find_clashing_literals(const Task& task, Deadline& deadline);

}  // namespace sofai
