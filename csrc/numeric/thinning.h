// Shortens a numeric plan by whole stretches, where action elimination drops one step at a time. A
// search that repeats steps tends to do too much: it fetches more than it needs, goes round in
// circles, or raises a number and then lowers it again.
#pragma once

#include "model/scratch.h"

namespace sofai {

// A plan without the loops and the pairs of opposite steps that it can do without at no higher
// cost. It stops after about `work` ticks.
Path thin_out(Scratch& scratch, Path plan, double work);

}  // namespace sofai
