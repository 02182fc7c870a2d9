// Why a task has no plan. The work goes from cheap explanations to dear ones, and starts only once
// a solver has proved that there is no plan, so a task that has one never pays for it.
#pragma once

#include <string>

#include "model/task_model.h"

namespace sofai {

// The sentences that it has when it is done, or when its time or memory runs out. There may be
// none.
std::vector<std::string> why_unsolvable(TaskModel& model, Deadline& deadline);

// The same for a temporal task. Only what is out of reach in its `optimistic` form or too late
// counts, since mutexes and searches would take that form for exact.
std::vector<std::string> why_unsolvable(const Task& temporal, TaskModel& optimistic,
                                        Deadline& deadline);

}  // namespace sofai
