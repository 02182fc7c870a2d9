#include "workers/windows.h"

#include "search/best_first.h"
#include "search/deordering.h"

namespace sofai {
namespace {

// In steps. The largest grows while windows fail.
constexpr std::uint32_t kSmallestWindow = 3, kFirstLargestWindow = 40;
// A window's search has this weight, and at first takes this many steps for each in the window.
constexpr double kWindowWeight = 5, kSearchStepsPerStep = 3;

class WindowReplanning {
 public:
  WindowReplanning(Worker& worker, const HeuristicFactory& heuristic)
      : worker_(worker),
        scratch_(worker.scratch()),
        heuristic_(heuristic),
        random_(worker.seed(40)) {}

  void run();

 private:
  Window choose_window(const Solution& best);
  std::vector<FactId> regress_goal(const Window& window, const GroundState& end) const;
  std::optional<Path> replan(const Window& window);

  Worker& worker_;
  Scratch& scratch_;
  const HeuristicFactory& heuristic_;
  Random random_;
  std::optional<Deordering> deordering_;
  std::uint32_t deordered_version_ = 0;
  std::size_t failures_ = 0;  // since the last success
};

void WindowReplanning::run() {
  for (auto best = worker_.solution(); !best->path.empty(); best = worker_.solution()) {
    const Window window = choose_window(*best);
    ++failures_;
    std::optional<Path> better = replan(window);
    if (better && worker_.offer(std::move(*better))) failures_ = 0;
  }
}

// Windows grow while they fail.
Window WindowReplanning::choose_window(const Solution& best) {
  if (std::exchange(deordered_version_, best.version) != best.version) {
    deordering_.emplace(scratch_, best.path);
  }
  const std::size_t length = best.path.size();
  const double largest = kFirstLargestWindow * (1 + 2 * failures_ / length);
  const std::size_t size = kSmallestWindow + random_.below(std::min<double>(length, largest));
  Window window = deordering_->gather(size, random_);
  if (window.last - window.first <= 2 * size && scratch_.cost_of_plan(window.path)) return window;
  const std::size_t first = random_.below(length);
  return {best.path, first, std::min(length, first + size)};
}

// The facts that hold at the window's end, and that the goal or a later step needs from there.
std::vector<FactId> WindowReplanning::regress_goal(const Window& window,
                                                   const GroundState& end) const {
  const GroundTask& task = scratch_.task;
  GroundState state = end;
  std::vector<Word> unchanged = end.bits;
  std::vector<FactId> needed;
  const auto need = [&](Span<FactId> facts) {
    for (const FactId fact : facts) {
      if (!has_bit(unchanged.data(), fact)) continue;
      clear_bit(unchanged.data(), fact);
      needed.push_back(fact);
    }
  };
  for (std::size_t step = window.last; step < window.path.size(); ++step) {
    const OperatorId op = window.path[step];
    need(task.preconditions[op]);
    for (const EffectId effect : task.effects_of(op)) {
      if (!state.has_all(task.conditions[effect])) continue;
      need(task.conditions[effect]);
      for (const FactId fact : task.adds[effect]) clear_bit(unchanged.data(), fact);
    }
    scratch_.transitions.apply(op, state);
    for (std::size_t word = 0; word < unchanged.size(); ++word) unchanged[word] &= state.bits[word];
  }
  need(task.goal);
  return needed;
}

std::optional<Path> WindowReplanning::replan(const Window& window) {
  const auto first = window.path.begin() + window.first;
  const auto last = window.path.begin() + window.last;
  GroundState start = scratch_.initial_state();
  for (auto op = window.path.begin(); op != first; ++op) scratch_.transitions.apply(*op, start);
  GroundState end = start;
  double cost = 0;
  for (auto op = first; op != last; ++op) cost += *scratch_.advance(*op, end);

  BestFirstSearch::Settings settings{{heuristic_}, kWindowWeight};
  settings.seed = 1 + random_.below(kNone - 1);
  BestFirstSearch search(scratch_, settings, start, regress_goal(window, end));
  search.cost_bound = cost;
  // Numbers and conditional effects can need more than those facts, so the rest is tried out.
  search.accepts = [&](GroundState state) {
    const auto applies = [&](OperatorId op) {
      return scratch_.transitions.try_to_apply(op, state);
    };
    return std::all_of(last, window.path.end(), applies) && state.has_all(scratch_.task.goal);
  };
  const double steps = (last - first) * kSearchStepsPerStep * (1 + failures_ / window.path.size());
  for (std::size_t step = 0; step < steps; ++step) {
    const Search::Outcome outcome = search.step();
    if (outcome == Search::kSearching) continue;
    if (outcome != Search::kFound) break;
    Path plan(window.path.begin(), first);
    const Path middle = search.path();
    plan.insert(plan.end(), middle.begin(), middle.end());
    plan.insert(plan.end(), last, window.path.end());
    return plan;
  }
  return std::nullopt;
}

}  // namespace

Worker::Body replan_windows(HeuristicFactory heuristic) {
  return [heuristic](Worker& worker) { WindowReplanning(worker, heuristic).run(); };
}

}  // namespace sofai
