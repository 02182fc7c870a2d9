// The goal distances of a Cartesian abstraction, kept up to date as its states are split (Seipp,
// von Allmen and Helmert, "Incremental Search for Counterexample-Guided Cartesian Abstraction
// Refinement", ICAPS 2020).
#pragma once

#include "abstraction/cartesian_graph.h"

namespace sofai {

class CartesianDistances {
 public:
  CartesianDistances(const CartesianGraph& graph, const OperatorCosts& costs, Deadline& deadline);

  // After `state` has been split, and `fresh` has taken a part of it.
  void update(AbstractId state, AbstractId fresh);

  bool reaches_goal(AbstractId state) const { return distances_[state] != kNever; }
  // Whether an arc out of a state that reaches the goal begins a shortest path.
  bool is_optimal(AbstractId source, CartesianGraph::Arc arc) const {
    return reaches_goal(arc.state) && distances_[source] == length(arc) + distances_[arc.state];
  }

 private:
  using Distance = std::uint64_t;
  static constexpr Distance kNever = ~Distance{0};

  struct Entry {
    bool operator<(const Entry& other) const { return distance > other.distance; }

    Distance distance;
    AbstractId state;
  };

  // Each step counts a little, so that no cycle is free.
  Distance length(CartesianGraph::Arc arc) const { return (Distance(costs_[arc.op]) << 16) + 1; }
  void find_orphans();
  void reconnect_orphans();

  const CartesianGraph& graph_;
  const OperatorCosts& costs_;
  Deadline& deadline_;
  Buffer<Distance, AbstractId> distances_;
  Buffer<bool, AbstractId> is_queued_;
  Buffer<AbstractId> orphans_;  // the states whose distances rise
  Heap<Entry> queue_;
};

}  // namespace sofai
