// The search for tasks in which a step can lower the metric, so that no estimate is admissible. It
// goes through every state in rounds (Bellman, 1958; Ford, 1956), and keeps the best goal. It ends
// whenever the states are finite, even if a cycle lowers the cost.
#pragma once

#include "heuristics/heuristic.h"
#include "optimal/proving_search.h"
#include "optimal/pruned_space.h"

namespace sofai {

class BellmanFord : public ProvingSearch {
 public:
  explicit BellmanFord(Scratch& scratch);

  Outcome step() override;
  Path path() const override { return path_; }

 private:
  void expand(StateId id);

  Scratch& scratch_;
  PrunedSpace space_;
  const std::unique_ptr<Heuristic> relaxed_;  // only to recognise dead ends
  NodeTable nodes_;
  Buffer<StateId> round_, next_round_;
  Buffer<bool, StateId> is_waiting_;
  Path path_;
};

}  // namespace sofai
