// Best-first search with deferred evaluation, which alternates between open lists and boosts those
// of preferred successors (Helmert, JAIR 2006; Richter and Helmert, ICAPS 2009; Röger and Helmert,
// ICAPS 2010). It is greedy, or weighted A* if it has a weight.
#pragma once

#include "heuristics/heuristic.h"
#include "heuristics/novelty.h"
#include "search/open_lists.h"
#include "search/search.h"
#include "search/search_space.h"

namespace sofai {

class BestFirstSearch : public Search {
 public:
  struct Settings {
    std::vector<HeuristicFactory>
        heuristics;     // the first orders the jumps, and the last has novelty
    double weight = 0;  // of the heuristic beside the cost so far
    bool seeks_novelty = false;
    bool explores = false;   // with an open list of random types
    std::uint64_t seed = 0;  // any but 0 shuffles the successors
  };

  // Proposes jumps from the state at the end of a path, the most promising first.
  using Guide = std::function<std::vector<Path>(const Path& path, const GroundState& state)>;

  BestFirstSearch(Scratch& scratch, const Settings& settings, const GroundState& start,
                  Span<FactId> goal);

  Outcome step() override;
  Path path() const override { return tree_.path_to(found_); }
  // The way to the latest state with a new best value. Nothing while all have been dead ends.
  std::optional<Path> best_attempt() const {
    return best_ == kNone ? std::nullopt : std::optional(tree_.path_to(best_));
  }

  // Paths that cost this much or more are dropped. It may be lowered between steps.
  double cost_bound = std::numeric_limits<double>::infinity();
  // A further test of a state in which the goal holds.
  std::function<bool(const GroundState&)> accepts;
  Guide guide;

 private:
  struct Queue {
    enum Key { kValue, kNoveltyThenValue, kType };
    enum Moves { kAll, kPreferred, kJumps };

    std::unique_ptr<OpenList> list;
    std::size_t heuristic;
    Key key;
    Moves moves;
    std::int64_t turns = 0;  // the queue that has had the fewest goes next
  };

  std::optional<Edge> next_edge();
  Outcome visit(const Edge& edge, double cost);
  bool evaluate(StateId id, StateId parent);
  void expand(StateId id, bool is_progress);
  void add_jumps(StateId id);
  double key_for(const Queue& queue, StateId id, std::uint32_t novelty);

  Scratch& scratch_;
  const double weight_;
  const bool shuffles_;
  Buffer<FactId> goal_;
  std::vector<std::unique_ptr<Heuristic>> heuristics_;
  std::vector<double> values_, best_values_;  // by heuristic
  std::optional<Novelty> novelty_;
  std::vector<Queue> queues_;
  SearchSpace tree_;
  // For each expanded state in turn: its preferred operators, its others, and its jumps.
  Buffer<Move> moves_;
  Buffer<OperatorId> applicable_, others_;
  Random random_;
  GroundState state_, parent_state_;
  std::optional<Edge> urgent_;  // a jump from a state that made progress
  StateId best_ = kNone, found_ = kNone;
};

}  // namespace sofai
