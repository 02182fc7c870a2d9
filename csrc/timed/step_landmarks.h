// Sets of steps of which every plan has at least one. They are found by chaining back from the goal
// through what all achievers need (Porteous and Cresswell, 2002; Richter, Helmert and Westphal,
// AAAI 2008).
#pragma once

#include "timed/timed_task.h"

namespace sofai {

struct StepLandmark {
  std::vector<TimedStepId> steps;
  double tail;  // the plan goes on for at least this long after the end of that step
};

// No step is in two of them. `durations` has the least for each step.
std::vector<StepLandmark> find_step_landmarks(const TimedTask& task, Span<double> durations,
                                              Deadline& deadline);

}  // namespace sofai
