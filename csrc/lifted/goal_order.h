// Reasonable orders of goals (Koehler and Hoffmann, JAIR 2000), read from the actions without
// grounding. A goal should wait for another if each way to it deletes what each way to the other
// needs, as when a block is put on one that must still move.
#pragma once

#include "pddl/task.h"
#include "support/deadline.h"

namespace sofai::lifted {

struct GoalOrder {
  GoalOrder(const Task& task, Deadline& deadline);

  std::vector<std::vector<std::uint32_t>> awaited;  // by goal
  std::vector<std::uint32_t> sequence;              // all goals, each after those that it awaits
};

}  // namespace sofai::lifted
