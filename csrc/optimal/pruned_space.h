// The states of a task as the optimal searches see them: packed by finite-domain variables, and
// pruned by mutexes, stubborn sets and symmetries wherever each of those pays. From every state it
// keeps a cheapest way to the goal.
#pragma once

#include "finite/packing.h"
#include "finite/successor_generator.h"
#include "model/scratch.h"
#include "optimal/node_table.h"
#include "pruning/payoff.h"
#include "pruning/stubborn_sets.h"
#include "pruning/symmetries.h"

namespace sofai {

class PrunedSpace {
 public:
  struct Step {
    OperatorId op;
    double cost;
  };

  struct Payoffs {
    Payoff dead_ends, stubborn_sets, symmetries;
  };

  // Unless `scratch` has the mutexes, it makes do with a variable for each fact, and prunes
  // nothing.
  explicit PrunedSpace(Scratch& scratch);

  const FiniteVariables& variables() const { return variables_; }
  const Payoffs& payoffs() const { return payoffs_; }
  // A table with the initial state, or an empty one if that is a dead end.
  NodeTable new_table();
  // Valid until the next call.
  FiniteState values_of(const Word* packed);

  // Makes a state the current one, to which the next four refer.
  void visit(const Word* packed);
  const GroundState& state() const { return state_; }
  bool is_goal() const { return state_.has_all(task_.goal); }
  bool is_dead_end();
  // The ways on, whose states `table` then expects in the same order.
  Span<Step> expand(NodeTable& table);

  // The operators that lead from the initial state to a state, or to one that is symmetric to it.
  Path path_to(StateId id, const NodeTable& table);

 private:
  void keep_stubborn_set();
  std::optional<double> pack_successor(OperatorId op, Word* packed);
  void make_strips_successor(OperatorId op);
  std::optional<double> make_successor(OperatorId op);
  bool pack(const GroundState& state, Word* packed);

  Scratch& scratch_;
  const GroundTask& task_;
  const Numbers& numbers_;
  Deadline& deadline_;
  const std::unique_ptr<const FiniteVariables> single_facts_;
  const FiniteVariables& variables_;
  const FinitePacking packing_;
  const std::vector<VariableId> stored_numbers_;  // each in a word, after the facts
  const std::size_t words_;
  SuccessorGenerator generator_;
  std::optional<StubbornSets> stubborn_sets_;
  std::optional<Symmetries> symmetries_;
  Payoffs payoffs_;

  std::vector<Word> packed_;  // the current state, as are the next two
  GroundState state_;
  std::vector<FiniteValue> values_;
  std::vector<FiniteValue> other_values_;
  GroundState successor_;
  Buffer<OperatorId> applicable_;
  Buffer<Step> steps_;
  Buffer<Word> successors_;
};

}  // namespace sofai
