// Counterexample-guided refinement of a Cartesian abstraction (Seipp and Helmert, JAIR 2018). It
// follows an abstract plan from a real state, and splits the abstract state in which that fails.
#pragma once

#include "abstraction/abstraction.h"
#include "abstraction/subtasks.h"

namespace sofai {

// It takes the `starts` in turn, for about `work` ticks or until it is exact for all of them.
SharedAbstraction cartesian_abstraction(const SasTask& task, const Subtask& subtask,
                                        const SampleStates& starts, double work,
                                        Deadline& deadline);

}  // namespace sofai
