// A decision tree over the finite-domain variables that leads to the applicable operators (Helmert,
// "The Fast Downward Planning System", JAIR 2006).
#pragma once

#include "finite/variables.h"

namespace sofai {

class SuccessorGenerator {
 public:
  // It leaves out the operators that the mutexes forbid, if there are any.
  SuccessorGenerator(const GroundTask& task, const FiniteVariables& variables,
                     const Mutexes* mutexes, Deadline& deadline);

  // `values` are those of `state`.
  void applicable(const GroundState& state, FiniteState values, Buffer<OperatorId>& out);

 private:
  // A switch on a variable, or else a leaf with operators to test.
  struct Node {
    FiniteId variable;
    std::uint32_t first, end;  // in `children_` or `operators_`
    std::uint32_t next;        // a node to visit as well, or kNone
  };
  // The operators [first, end) of `operators_`, which agree on their first `depth` conditions.
  struct Branch {
    std::uint32_t first, end, depth;
    std::uint32_t link;  // the place in `children_` that leads to it
  };

  Rows<FactId, OperatorId> ordered_conditions(const FiniteVariables& variables) const;
  void add_nodes(Branch branch, const Rows<FactId, OperatorId>& conditions,
                 const FiniteVariables& variables, Buffer<Branch>& pending);

  const GroundTask& task_;
  Deadline& deadline_;
  Buffer<OperatorId> operators_;
  Buffer<Node> nodes_;
  Buffer<std::uint32_t> children_;  // first the root, and then a node or kNone for each value
  Buffer<std::uint32_t> stack_;
};

}  // namespace sofai
