#pragma once

#include "ground/ground_task.h"

namespace sofai {

// A counter is a variable that nothing but the metric reads. Where each change to one adds a fixed
// amount to the plan's cost, those changes become the costs of their effects. Also sorts the
// variables that remain into the lists of `task.numbers`.
void turn_counters_into_costs(GroundTask& task, Deadline& deadline);

// Admissible heuristics work with whole costs, which are the task's times a scale, rounded down.
// The dearest is at most this, so that sums seldom overflow.
constexpr double kDearestWholeCost = 1 << 22;

bool are_costs_whole(const GroundTask& task);
// The largest scale that is a power of two, and so exact, with no cost above `dearest`.
double finest_cost_scale(const GroundTask& task, double dearest);
// The least power of ten that loses nothing, or else the finest scale for kDearestWholeCost.
double whole_cost_scale(const GroundTask& task);

// A product that is whole but for rounding counts as whole.
inline std::uint32_t whole_cost(double cost, double scale) { return cost * scale * (1 + 4e-15); }

}  // namespace sofai
