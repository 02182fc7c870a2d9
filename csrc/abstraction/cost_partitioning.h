// Saturated cost partitioning (Seipp, Keller and Helmert, JAIR 2020). Each abstraction in turn
// takes the costs that it needs, so the sum of their estimates is admissible.
//
// The order is the greedy one for a given state. A first pass takes only what that state needs, and
// a second hands out the rest (perim* of Seipp and Helmert, "Subset-Saturated Cost Partitioning for
// Optimal Classical Planning", ICAPS 2019).
#pragma once

#include "abstraction/saturation.h"
#include "support/random.h"

namespace sofai {

struct CostPartitioning {
  struct Term {
    SharedAbstraction abstraction;
    GoalDistances distances;
  };

  std::vector<Term> terms;  // without those that estimate 0 wherever the goal can be reached
  OperatorCosts unused_costs;
};

class CostPartitioner {
 public:
  CostPartitioner(const SasTask& task, const std::vector<SharedAbstraction>& abstractions,
                  Deadline& deadline);

  CostPartitioning partition_for(FiniteState state, Random& random);
  // The first abstraction that shows a state to be a dead end, or null.
  const CostPartitioning::Term* refutation_of(FiniteState state) const;

 private:
  void find_stolen_costs();
  std::vector<std::uint32_t> greedy_order(FiniteState state, Random& random) const;

  GoalDistances distances_up_to(const CostPartitioning::Term& alone, FiniteState state,
                                const OperatorCosts& costs);

  const SasTask& task_;
  Deadline& deadline_;
  Saturator saturator_;
  std::vector<CostPartitioning::Term> alone_;  // each under the full costs
  std::vector<double> stolen_costs_;           // what each takes that others could use
};

}  // namespace sofai
