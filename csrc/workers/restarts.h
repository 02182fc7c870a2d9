// Workers that search the whole task again, for a cheaper plan than the pool's.
#pragma once

#include "heuristics/heuristic.h"
#include "search/goal_agenda.h"
#include "workers/worker.h"

namespace sofai {

// Restarting weighted A* (Richter, Thayer and Ruml, ICAPS 2010), with a lower weight after each
// plan. If it runs out of states within the bound, the pool's solution is optimal.
Worker::Body weighted_restarts(HeuristicFactory heuristic);

// Meets the goals once, the cheapest first, as a greedy dispatcher would.
Worker::Body greedy_agenda(HeuristicFactory heuristic, GoalAgenda::Order order);

// Keeps a random part of the plan's beginning, and meets the remaining goals in a new order.
Worker::Body agenda_restarts(HeuristicFactory heuristic);

// Runs A*, which raises the lower bound and can end in a proof. The heuristic must be admissible.
Worker::Body a_star(HeuristicFactory heuristic);

}  // namespace sofai
