#include "workers/trading.h"

#include "search/trading.h"

namespace sofai {
namespace {

// After this many moves that beat no solution, it goes back to the best.
constexpr std::size_t kMovesPerRound = 5000;

}  // namespace

Worker::Body ignore_preferences(BestFirstSearch::Settings settings) {
  return [settings](Worker& worker) {
    Scratch& scratch = worker.scratch();
    Waivers waivers(scratch);
    GroundState state = scratch.initial_state();
    for (const OperatorId waiver : waivers.all()) waivers.grant(waiver, state);
    scratch.transitions.complete(state);
    BestFirstSearch search(scratch, settings, state, scratch.task.goal);
    const Search::Outcome outcome = worker.run(search);
    if (outcome == Search::kExhausted) worker.prove(Proof::kNoCheaperSolution);
    if (outcome != Search::kFound) return;
    if (const auto plan = waivers.complete(search.path())) worker.offer_polished(plan->path);
  };
}

void trade_preferences(Worker& worker) {
  std::shared_ptr<const Solution> best = worker.solution();
  Trading trading(worker.scratch(), best->path, worker.seed(31));
  for (std::size_t moves = 1;; ++moves) {
    trading.move();
    const bool is_best = is_cheaper(trading.cost(), best->cost) && worker.offer(trading.path());
    const std::shared_ptr<const Solution> latest = worker.solution();
    const bool is_overtaken = !is_best && latest->version != best->version;
    if (is_overtaken || moves == kMovesPerRound) trading.restart_from(latest->path);
    if (is_best || is_overtaken || moves == kMovesPerRound) moves = 0;
    best = latest;
  }
}

}  // namespace sofai
