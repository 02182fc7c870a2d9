// What `sofai check` finds beyond the parser's warnings.
#pragma once

#include "ground/storage.h"
#include "pddl/places.h"

namespace sofai {

struct Survey {
  std::vector<Finding> warnings, notes;
  // Parts of the domain that this problem has no use for, though another problem may have.
  std::vector<Finding> unused, idle_actions;
};

// Adds what follows from the text alone.
void find_unused(const Task& task, Deadline& deadline, Survey& survey);

// Adds what follows from the reachable facts and steps, which takes about as long as grounding.
void find_unreachable(const Task& task, Deadline& deadline, Survey& survey);

// Adds a goal that cannot be reached in time.
void find_missed_deadlines(const Task& temporal, Deadline& deadline, Survey& survey);

}  // namespace sofai
