#pragma once

#include "model/scratch.h"

namespace sofai {

// A plan without its cycles, and without the steps that it can do without at no higher cost. A step
// also gives way to a cheaper one that does the same. It stops after about `work` ticks.
Path eliminate_actions(Scratch& scratch, const Path& plan, double work);

}  // namespace sofai
