// Why a task has no plan. The work goes from cheap explanations to dear ones, and starts only once
// a solver has proved that there is no plan, so a task that has one never pays for it.
#pragma once

#include <string>

#include "ground/storage.h"
#include "pddl/task.h"

namespace sofai {

// The sentences that it has when it is done, or when its time or memory runs out. There may be
// none.
std::vector<std::string> why_unsolvable(const Task& task, Resources& resources);

// The same for a temporal task. Only what is out of reach in its `optimistic` form counts, since
// mutexes and searches would take that form for exact.
std::vector<std::string> why_unsolvable(const Task& temporal, const Task& optimistic,
                                        Resources& resources);

// Whether timed literals clash, or some goal cannot be reached even if no fact is ever lost. A
// sequential task is its own optimistic form.
bool is_hopeless(const Task& task, const Task& optimistic, Resources& resources);

}  // namespace sofai
