#include "workers/restarts.h"

#include "search/astar.h"
#include "search/goal_agenda.h"

namespace sofai {
namespace {

// A search looks at the pool after this many ticks: about 0.1 ms.
constexpr double kWorkPerLook = 40'000;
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

Worker::Body a_star(HeuristicFactory heuristic) {
  return [heuristic](Worker& worker) {
    bool has_mutexes = worker.catch_up_on_mutexes();
    std::optional<AStar> search(std::in_place, worker.scratch(), heuristic);
    while (true) {
      if (const auto best = worker.solution()) search->cost_to_beat = best->cost;
      const Search::Outcome outcome = worker.run(*search, kWorkPerLook);
      if (outcome == Search::kFound) worker.offer(search->path());
      worker.raise_lower_bound(search->lower_bound());
      if (outcome == Search::kExhausted) return worker.prove(Proof::kNoCheaperSolution);
      if (outcome == Search::kGaveUp) return worker.prove(Proof::kNoCheapestSolution);
      // The heuristic is stronger without the operators that mutexes rule out, so A* starts again.
      if (!has_mutexes && (has_mutexes = worker.catch_up_on_mutexes())) {
        search.emplace(worker.scratch(), heuristic);
      }
    }
  };
}

}  // namespace sofai
