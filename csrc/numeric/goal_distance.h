// How far the numbers are from what the goal needs, after the Manhattan distance heuristic of Chen
// and Thiébaux (SoCS 2024). For a goal that is a fact, it looks at the conditions of the steps that
// add it.
//
// It does not ask how fast the numbers are changing. A relaxed plan does, and so its length leaps
// about where one step sets the rate of others: a vehicle that has just set off seems to be
// further away than one at rest.
#pragma once

#include "heuristics/heuristic.h"

namespace sofai {

// How the deficits of the goal's own comparisons are added up.
enum class Deficits {
  kPlain,
  kSquared,  // which also rewards a step that moves some of a large deficit to a small one
};

HeuristicFactory goal_distance(Deficits deficits);

}  // namespace sofai
