// A* (Hart, Nilsson and Raphael, 1968), for tasks in which no step lowers the metric. The estimates
// need not be consistent, so states are reopened.
//
// A state is estimated by the abstractions when it is reached. When its turn comes, it is estimated
// again if they have grown since, and then by a slower heuristic (Tolpin, Beja, Shimony, Felner and
// Karpas, "Toward Rational Deployment of Multiple Heuristics in A*", IJCAI 2013).
#pragma once

#include <map>

#include "heuristics/abstractions.h"
#include "optimal/proving_search.h"
#include "optimal/pruned_space.h"

namespace sofai {

class AStar : public ProvingSearch {
 public:
  // Either heuristic may be null. Searches can share `space` and `abstractions`.
  AStar(Scratch& scratch, PrunedSpace& space, const AbstractionHeuristic* abstractions,
        std::unique_ptr<Heuristic> slow_heuristic);

  Outcome step() override;
  Path path() const override { return space_.path_to(found_, nodes_); }

  // Some of the states that it has reached, most of them lately.
  void add_samples(std::uint32_t count, Random& random, SampleStates& samples) const;

 private:
  struct Entry {
    StateId id;
    std::uint16_t version;  // of the abstractions that have estimated it
    bool has_slow_estimate;
  };
  struct Bucket {
    explicit Bucket(Deadline& deadline) : entries(deadline) {}

    Buffer<Entry> entries;
    std::uint32_t first = 0;  // those before it are gone
  };
  // The lowest f comes first, and then the lowest h.
  using Key = std::pair<double, double>;

  std::uint16_t version() const { return abstractions_ ? abstractions_->version() : 0; }
  double quick_estimate(StateId id) const;
  void push(Entry entry, double cost, double estimate);
  std::pair<Key, Entry> pop();
  void expand(StateId id, double cost, double estimate);

  PrunedSpace& space_;
  Deadline& deadline_;
  const AbstractionHeuristic* const abstractions_;
  const std::unique_ptr<Heuristic> slow_heuristic_;
  const double start_cost_;  // the metric's value before any step
  NodeTable nodes_;
  std::map<Key, Bucket> open_;
  // Otherwise the newest entry of a bucket goes first, which is quicker. But with numbers, free
  // steps could lead to new states without end.
  const bool takes_oldest_;
  StateId found_ = kNone;
};

}  // namespace sofai
