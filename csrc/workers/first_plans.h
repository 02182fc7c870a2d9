// Workers that search for a plan from nothing. Each ends with the first that it finds.
#pragma once

#include "search/best_first.h"
#include "workers/worker.h"

namespace sofai {

// A greedy search. If it runs out of states, there is no plan.
Worker::Body greedy_search(BestFirstSearch::Settings settings);
// The same, from the end of the blackboard's prefix, which may have led into a dead end.
Worker::Body complete_prefix(BestFirstSearch::Settings settings);
// The same, with jumps along the rollouts of the blackboard's policy.
Worker::Body follow_policy(BestFirstSearch::Settings settings);

// `settings` are those of the short search for each goal.
Worker::Body goal_agenda(BestFirstSearch::Settings settings);
void goal_stack(Worker& worker);
void backward_walk(Worker& worker);
void width_search(Worker& worker);

}  // namespace sofai
