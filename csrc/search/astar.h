// A* (Hart, Nilsson and Raphael, 1968). The heuristic need not be consistent, so states are
// reopened. Where a step can lower the metric, no estimate is admissible, and the search goes
// through every state and keeps the best goal.
#pragma once

#include "heuristics/heuristic.h"
#include "search/search.h"
#include "search/search_space.h"

namespace sofai {

class AStar : public Search {
 public:
  // The heuristic must be admissible.
  AStar(Scratch& scratch, const HeuristicFactory& heuristic);

  // Each path that it finds is cheaper than `cost_to_beat`, which becomes that path's cost. Once it
  // is exhausted, no plan is cheaper than `cost_to_beat`. It gives up only where no plan is the
  // cheapest, because some steps lower the cost each time that they are repeated.
  Outcome step() override;
  Path path() const override { return tree_.path_to(found_); }

  // No plan costs less.
  double lower_bound() const { return lower_bound_; }

  std::optional<double> cost_to_beat;

 private:
  struct Entry {
    // The lowest f is on top, then the lowest h, and then the newest state.
    bool operator<(const Entry& other) const {
      return std::tie(f, h, other.id) > std::tie(other.f, other.h, id);
    }

    double f, h;
    StateId id;
  };

  void reach(const GroundState& state, SearchSpace::Node node);
  void expand(StateId id);
  void reach_next_successor();
  std::optional<double> apply(OperatorId op, GroundState& state);

  Scratch& scratch_;
  const Numbers& numbers_;
  const double start_cost_;  // the metric's value before any step
  const std::unique_ptr<Heuristic> heuristic_;
  SearchSpace tree_;
  Buffer<double, StateId> estimates_;
  Heap<Entry> open_;
  StateId expanded_ = kNone;
  Buffer<OperatorId> applicable_;  // in that state
  std::uint32_t next_successor_ = 0;
  GroundState state_, successor_;
  double lower_bound_ = -std::numeric_limits<double>::infinity();
  StateId found_ = kNone;
};

}  // namespace sofai
