// Goals that mutexes rule out. That takes polynomial time, however many states there are.
#pragma once

#include <string>

#include "model/task_model.h"

namespace sofai {

struct Exclusion {
  // Two goals that cannot hold together, or one that cannot hold at all. None if mutexes show
  // neither.
  std::vector<std::string> goals;
  // For one goal: the way back to a step whose preconditions exclude each other.
  std::vector<std::string> chain;
};

Exclusion find_exclusion(TaskModel& model, Deadline& deadline);

}  // namespace sofai
