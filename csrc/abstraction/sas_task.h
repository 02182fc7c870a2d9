// The task as abstractions see it, in SAS+ (Bäckström and Nebel, 1995): operators need and set
// values of finite-domain variables.
//
// It leaves out comparisons, derived facts, and the variables that a conditional effect changes.
// Every plan of the task is therefore still a plan here, and costs no more.
#pragma once

#include "finite/variables.h"

namespace sofai {

using SasOperatorId = Id<struct SasOperatorKind>;
using WholeCost = std::int32_t;
using OperatorCosts = std::vector<WholeCost>;
// States for which the abstractions should be good.
using SampleStates = Rows<FiniteValue>;

class SasTask {
 public:
  // What an operator does with one variable. Either value may be kNone.
  struct Mention {
    SasOperatorId op;
    FiniteValue needs, sets;
  };

  SasTask(const GroundTask& task, const FiniteVariables& variables, const Mutexes& mutexes,
          Deadline& deadline);

  std::uint32_t operator_count() const { return effects.size(); }
  bool is_left_out(FiniteId variable) const { return is_left_out_[variable]; }
  Mention mention(SasOperatorId op, FiniteId variable) const;
  // A variable that has a fact at the start, and that no operator empties, is never kNoFact.
  Ids<FiniteValue> values(FiniteId variable) const {
    return {first_values_[variable], variables.domain_size(variable)};
  }
  // Whether all of a state's values are among those. Only a symmetry can lead to another state.
  bool has_values_of(FiniteState state) const;
  bool are_mutex(FiniteFact a, FiniteFact b) const {
    return a.value != kNoFact && b.value != kNoFact &&
           mutexes_.are_mutex(variables.fact(a), variables.fact(b));
  }
  // Whether a fact can hold in a goal state.
  bool suits_goal(FiniteFact fact) const {
    const FiniteValue wanted = goal_values_[fact.variable];
    if (wanted != kNone) return fact.value == wanted;
    return fact.value == kNoFact || has_bit(beside_goal_.data(), variables.fact(fact));
  }

  const FiniteVariables& variables;
  const double cost_scale;
  std::vector<FiniteValue> initial_state;
  std::vector<FiniteFact> goal;
  Rows<FiniteFact, SasOperatorId> preconditions, effects;
  OperatorCosts costs;
  Rows<Mention, FiniteId> changers, readers;  // an operator is in one or the other

 private:
  void find_left_out(const GroundTask& task, Deadline& deadline);
  void set_goal(const GroundTask& task, Deadline& deadline);
  void add_kept(Span<FactId> facts, std::vector<FiniteFact>& out) const;
  void find_effects(const GroundTask& task, OperatorId op, std::vector<FiniteFact>& out) const;
  FiniteValue only_value_beside(Span<FactId> precondition, FiniteId variable) const;
  void index_mentions(Deadline& deadline);

  const Mutexes& mutexes_;
  std::vector<bool> is_left_out_;
  std::vector<FiniteValue> first_values_, goal_values_;
  std::vector<Word> beside_goal_;  // the facts that are mutex with no goal
};

// kNone if the facts do not mention the variable.
inline FiniteValue value_in(Span<FiniteFact> facts, FiniteId variable) {
  for (const FiniteFact& fact : facts) {
    if (fact.variable == variable) return fact.value;
  }
  return kNone;
}

inline bool all_hold(Span<FiniteFact> facts, FiniteState state) {
  const auto holds = [&](const FiniteFact& fact) { return state[fact.variable] == fact.value; };
  return std::all_of(facts.begin(), facts.end(), holds);
}

inline SasTask::Mention SasTask::mention(SasOperatorId op, FiniteId variable) const {
  return {op, value_in(preconditions[op], variable), value_in(effects[op], variable)};
}

}  // namespace sofai
