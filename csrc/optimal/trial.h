#pragma once

#include <map>
#include <string>

#include "model/task_model.h"

namespace sofai {

// Runs A* with each heuristic in turn, and with all pruning from its first step. It lets tests try
// those on tasks that the engine would solve before it got to them. The figures are, by name:
//
//   blind, abstractions, lm_cut   the cost of the plan: infinite for none, and NaN for a wrong one
//   abstractions_start, ...       the estimate of the initial state
//   abstractions_excess, ...      the most that an estimate on the plan is above the cost from
//   there dead_ends, stubborn, symmetric   how much each method has pruned
//
// Empty if grounding shows that there is no plan, or if a step can lower the metric.
std::map<std::string, double> try_optimal_methods(TaskModel& model, Deadline& deadline);

}  // namespace sofai
