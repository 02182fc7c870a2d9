// An order of the goals in which none gets in the way of a later one, as when a floor is painted
// towards the door. It extends the reasonable orderings of Koehler and Hoffmann (JAIR 2000) from
// pairs of goals to sets.
//
// It works back from the end. The last layer has the goals that some step can meet while all the
// others hold. Those are then set aside, and the same test gives the layer before.
#pragma once

#include "model/scratch.h"

namespace sofai {

// The first layer comes first.
using GoalLayers = std::vector<std::vector<FactId>>;

GoalLayers goal_layers(Scratch& scratch);

}  // namespace sofai
