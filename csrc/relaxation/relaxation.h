// The delete relaxation as a graph of nodes and relaxed operators. A relaxed operator makes its
// effects true once all its conditions are. Whatever is possible in the task is possible here, so a
// goal that is out of reach here proves a dead end.
#pragma once

#include "relaxation/subgoals.h"

namespace sofai {

struct Relaxation {
  // One effect of an operator. Or, with kNone for both, an axiom or the assumption that a derived
  // fact can be made false. Those of one operator are consecutive.
  struct Operator {
    OperatorId op;
    EffectId effect;
  };

  Relaxation(const GroundTask& task, Deadline& deadline);

  // Calls `visit` on each node that holds in a state.
  template <class Visit>
  void each_true_node(const GroundState& state, Deadline& deadline, Visit&& visit) const {
    state.each_fact(visit);
    for (const std::uint32_t gain : subgoals.gains()) {
      if (subgoals.surplus(gain, state.values, deadline) > 0) visit(subgoals[gain].node);
    }
  }

  // Calls `visit` on each node that a relaxed operator can achieve, at once or by repeating.
  template <class Visit>
  void each_achieved_node(RelaxedId id, Visit&& visit) const {
    for (const FactId fact : effects[id]) visit(fact);
    for (const Achiever& achiever : achievers[id]) visit(subgoals[achiever.subgoal].node);
  }

  const GroundTask& task;
  Subgoals subgoals;
  std::uint32_t node_count;
  Buffer<Operator, RelaxedId> operators;
  Rows<NodeId, RelaxedId> conditions;
  Rows<FactId, RelaxedId> effects;
  Rows<Achiever, RelaxedId> achievers;
  Rows<RelaxedId, NodeId> waiting;  // the relaxed operators with a node as a condition
  Rows<OperatorId, FactId> adders;  // the operators that are sure to add a fact

 private:
  void add(Operator origin, Span<NodeId> needed, Span<FactId> added, Span<Achiever> achieved);
};

}  // namespace sofai
