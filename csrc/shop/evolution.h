// Shortens a project. It is a genetic algorithm on activity lists with two-point crossover
// (Hartmann, 1998), in which each child is justified: shifted as far right as it goes, and then
// left again (Valls, Ballestín and Quintanilla, 2005). Once a population has converged, a larger
// one starts.
#pragma once

#include "shop/incumbent.h"
#include "support/random.h"

namespace sofai::shop {

// Whether only the makespan counts, and there are only precedences and resources, with one mode for
// each activity.
bool is_project(const Shop& shop);

void evolve(const Shop& shop, Incumbent& incumbent, Random& random, Deadline& deadline);

}  // namespace sofai::shop
