// Large patterns, by counterexample-guided refinement (Rovner, Sievers and Helmert,
// "Counterexample- Guided Abstraction Refinement for Pattern Selection in Optimal Classical
// Planning", ICAPS 2019). A pattern grows by the variable on which its abstract plans fail most
// often in the real task.
#pragma once

#include "abstraction/projection.h"

namespace sofai {

// It starts from a variable of the goal, and follows plans from the samples. It ends after about
// `work` ticks. Null if even the first projection is too large for that.
SharedAbstraction refined_projection(const SasTask& task, FiniteId first,
                                     const SampleStates& samples, double work, Deadline& deadline);

}  // namespace sofai
