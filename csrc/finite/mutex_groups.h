// Groups of facts that are mutex in pairs. They are grown along the operators that trade one fact
// for another, so they describe one thing, such as the place of a truck.
#pragma once

#include "ground/mutexes.h"

namespace sofai {

using MutexGroup = std::vector<FactId>;

// The largest are chosen first. No operator may or may not empty a group, depending on the state.
std::vector<MutexGroup> disjoint_mutex_groups(const GroundTask& task, const Mutexes& mutexes,
                                              Deadline& deadline);

}  // namespace sofai
