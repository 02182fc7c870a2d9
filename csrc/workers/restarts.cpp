#include "workers/restarts.h"

#include "search/goal_agenda.h"

namespace sofai {
namespace {

// An agenda's short searches have this weight: enough to find each goal at once.
constexpr double kAgendaWeight = 3;

}  // namespace

Worker::Body nearest_goal_first(HeuristicFactory heuristic) {
  return [heuristic](Worker& worker) {
    BestFirstSearch::Settings settings{{heuristic}, kAgendaWeight};
    settings.seed = worker.seed(0);
    GoalAgenda search(worker.scratch(), settings, Weighting::kCosts,
                      GoalAgenda::Order::kCostToBegin);
    if (worker.run(search) == Search::kFound) worker.offer_polished(search.path());
  };
}

}  // namespace sofai
