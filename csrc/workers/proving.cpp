#include "workers/proving.h"

#include "optimal/bellman_ford.h"
#include "optimal/race.h"

namespace sofai {
namespace {

// The search looks at the pool after this many ticks: about 0.1 ms.
constexpr double kWorkPerLook = 40'000;

std::unique_ptr<ProvingSearch> proving_search(Scratch& scratch) {
  if (scratch.task.numbers->is_monotone) return std::make_unique<AStarRace>(scratch);
  return std::make_unique<BellmanFord>(scratch);
}

}  // namespace

void prove_optimality(Worker& worker) {
  std::unique_ptr<ProvingSearch> search;
  bool has_mutexes = false;
  while (true) {
    // Variables, abstractions and pruning all rest on the mutexes, so it starts again with those.
    if (!search || worker.catch_up_on_mutexes() != has_mutexes) {
      has_mutexes = worker.catch_up_on_mutexes();
      search.reset();
      search = proving_search(worker.scratch());
    }
    if (const auto best = worker.solution()) search->cost_to_beat = best->cost;
    const Search::Outcome outcome = worker.run(*search, kWorkPerLook);
    if (outcome == Search::kFound) worker.offer(search->path());
    worker.raise_lower_bound(search->lower_bound());
    if (outcome == Search::kExhausted) return worker.prove(Proof::kNoCheaperSolution);
    if (outcome == Search::kGaveUp) return worker.prove(Proof::kNoCheapestSolution);
  }
}

}  // namespace sofai
