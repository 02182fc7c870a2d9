// Which operators are applicable in a ground state, and what they do to it.
#pragma once

#include "ground/axioms.h"
#include "ground/mutexes.h"

namespace sofai {

// What all Transitions of a task look up. It never changes.
struct TransitionIndex {
  TransitionIndex(const GroundTask& task, Deadline& deadline);

  const GroundTask& task;
  GroundState initial_state;
  // The operators that are looked at when a fact holds. The last row always is.
  Rows<OperatorId, FactId> watchers;
  Rows<FactId, VariableId> comparisons;  // those that read a variable
};

// It belongs to one worker.
class Transitions {
 public:
  Transitions(const TransitionIndex& index, Deadline& deadline);

  // Works out the comparisons and the derived facts of a state whose other parts are set.
  void complete(GroundState& state);

  // The operators whose preconditions hold, which `apply` can still refuse.
  void applicable(const GroundState& state, Buffer<OperatorId>& out) const;

  // Applies an operator whose precondition holds, and returns its cost. Where an update is
  // undefined or in conflict with another, it returns nothing and leaves the state as it was.
  std::optional<double> apply(OperatorId op, GroundState& state);

  // As `apply`, for an operator whose precondition may not hold.
  std::optional<double> try_to_apply(OperatorId op, GroundState& state) {
    deadline_.tick();
    if (!state.has_all(task_.preconditions[op])) return std::nullopt;
    return apply(op, state);
  }

  // What the metric adds to the cost of a plan that ends here. Where it is undefined, that is
  // worse than any value, unless it is undefined everywhere.
  double final_cost(const GroundState& state) const;

  // Appends the operators of a plan's steps to `path`, and moves `state` along them. Steps with no
  // operator have no bearing on the goal, and are left out.
  void follow(const Plan& plan, GroundState& state, Path& path);

  // If set, `applicable` leaves out the operators that they forbid.
  const Mutexes* mutexes = nullptr;
  bool is_forbidden(OperatorId op) const { return mutexes && mutexes->is_forbidden(op); }

 private:
  struct Assignment {
    VariableId variable;
    Update::Kind kind;
    double amount, result;
  };

  void set_comparison(FactId fact, GroundState& state) const;
  bool work_out_assignments(const GroundState& state);

  const TransitionIndex& index_;
  const GroundTask& task_;
  const Numbers& numbers_;
  Deadline& deadline_;
  AxiomEvaluator axioms_;

  Buffer<EffectId> firing_;
  Buffer<Assignment> assignments_;
  Buffer<std::uint32_t, VariableId> assignment_of_;  // a place in `assignments_`, maybe stale
  Buffer<OperatorId> candidates_;
};

}  // namespace sofai
