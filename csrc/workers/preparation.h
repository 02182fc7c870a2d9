// Workers that find no plans themselves. They build parts of the model, or take in the caller's
// plan.
#pragma once

#include "workers/worker.h"

namespace sofai {

void ground_task(Worker& worker);

// Makes the ground form of a temporal task in which steps have starts and ends, if it has one.
void ground_timed_task(Worker& worker);

// From soon after it ends, all searches leave out what the mutexes rule out.
void find_mutexes(Worker& worker);

// The proof of `sofai check` that a goal is out of reach. It sees more than the searches' own
// relaxation does, such as the ranges of numbers, and it holds for a temporal task too.
void test_reachability(Worker& worker);

// Turns the plan that the caller or the lifted search has given into a solution, for others to
// improve.
void adopt_given_plan(Worker& worker);

}  // namespace sofai
