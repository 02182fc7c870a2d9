// Chooses patterns for saturated cost partitioning (Seipp, "Pattern Selection for Optimal Classical
// Planning with Saturated Cost Partitioning", IJCAI 2019). It goes through the interesting patterns
// by size (Pommerening, Röger and Helmert, IJCAI 2013), and takes each that can still use some of
// the costs that those before it have left.
#pragma once

#include "abstraction/projection.h"
#include "abstraction/saturation.h"

namespace sofai {

class PatternSelector {
 public:
  PatternSelector(const SasTask& task, Deadline& deadline);

  // One pass of about `work` ticks, from the smallest pattern on. It adds projections that no
  // earlier pass has taken, and that estimate more than 0 for a sample under what is left of
  // `costs`.
  void select(OperatorCosts costs, const SampleStates& samples, double work,
              std::vector<SharedAbstraction>& out);

 private:
  void find_causal_graph();
  bool has_pattern(std::uint32_t index);
  void add_extensions(std::vector<FiniteId> pattern);
  bool has_costs_left(VariablePattern pattern, const OperatorCosts& costs) const;

  const SasTask& task_;
  Deadline& deadline_;
  Projector projector_;
  Saturator saturator_;
  // What can join a pattern with a variable: those that its changers need, and the goal's variables
  // that share an operator with it.
  Rows<FiniteId, FiniteId> neighbours_;
  Interner<FiniteId> patterns_;  // by size
  std::uint32_t extended_ = 0;   // those whose extensions are listed
  std::vector<bool> is_taken_;
};

}  // namespace sofai
