// Why the times of a temporal task leave no plan.
#pragma once

#include <string>

#include "pddl/places.h"
#include "support/deadline.h"

namespace sofai {

struct LateGoal {
  // What follows "the goal".
  std::string verdict() const {
    return goal + (goal.empty() ? "" : " ") + "cannot be reached in time";
  }

  std::string goal;  // empty if it is not one of the goal's literals
  // From what makes the goal late, on to the deadline.
  std::vector<std::string> sentences;
};

// If there is one, the task has no plan.
std::optional<LateGoal> find_late_goal(const Task& temporal, Deadline& deadline);

// Why the planner has no plan although a validator might accept one: the goal needs a step of
// duration 0 whose start and end clash. Otherwise there are no sentences.
std::vector<std::string> why_not_plannable(const Task& temporal, Deadline& deadline);

}  // namespace sofai
