// Chooses among cost partitionings by their estimates for sample states (Seipp, Keller and Helmert,
// "Narrowing the Gap Between Saturated and Optimal Cost Partitioning for Classical Planning", AAAI
// 2017), and by what it costs to look them up.
#pragma once

#include "abstraction/cost_partitioning.h"

namespace sofai {

// Takes them greedily, by what each adds to those before it, for as long as that is worth its time.
// No sample may be a dead end in any abstraction.
std::vector<CostPartitioning> best_partitionings(const SasTask& task,
                                                 std::vector<CostPartitioning> candidates,
                                                 const SampleStates& samples, Deadline& deadline);

}  // namespace sofai
