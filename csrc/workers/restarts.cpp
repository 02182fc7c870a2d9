#include "workers/restarts.h"

#include "search/astar.h"
#include "search/goal_agenda.h"

namespace sofai {
namespace {

// A search looks at the pool after this many ticks: about 0.1 ms.
constexpr double kWorkPerLook = 40'000;
constexpr double kWeights[] = {5, 3, 2, 1.5, 1};  // as in LAMA
// An agenda's short searches have this weight: enough to find each goal at once.
constexpr double kAgendaWeight = 3;

BestFirstSearch::Settings weighted(const HeuristicFactory& heuristic, double weight,
                                   std::uint64_t seed) {
  BestFirstSearch::Settings settings{{heuristic}, weight};
  settings.seed = seed;
  return settings;
}

// Runs until it has found a better solution, or for good if it has the lowest weight. False if it
// has run out of states.
bool search_with_weight(Worker& worker, const HeuristicFactory& heuristic, double weight) {
  Scratch& scratch = worker.scratch();
  BestFirstSearch search(scratch, weighted(heuristic, weight, worker.seed(0)),
                         scratch.initial_state(), scratch.task.goal);
  while (true) {
    search.cost_bound = scratch.bound_from(worker.solution()->cost);
    const Search::Outcome outcome = worker.run(search, kWorkPerLook);
    if (outcome == Search::kExhausted) return false;
    if (outcome == Search::kFound && worker.offer(search.path()) && weight > 1) return true;
  }
}

}  // namespace

Worker::Body weighted_restarts(HeuristicFactory heuristic) {
  return [heuristic](Worker& worker) {
    for (const double weight : kWeights) {
      if (!search_with_weight(worker, heuristic, weight)) break;
    }
    if (worker.scratch().task.numbers->is_monotone) worker.prove(Proof::kNoCheaperSolution);
  };
}

Worker::Body nearest_goal_first(HeuristicFactory heuristic) {
  return [heuristic](Worker& worker) {
    GoalAgenda search(worker.scratch(), weighted(heuristic, kAgendaWeight, worker.seed(0)),
                      Weighting::kCosts, GoalAgenda::Order::kCostToBegin);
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
