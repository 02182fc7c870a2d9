#pragma once

#include "ground/expressions.h"
#include "ground/ground_task.h"

namespace sofai {

// Turns conditions into conjunctions of facts, and adds to the ground task the facts and axioms
// that they need. Equal disjunctions and equal comparisons share one fact.
class ConditionGrounder {
 public:
  ConditionGrounder(const Task& task, const Grounding& grounding, ExpressionGrounder& expressions,
                    GroundTask& out, Deadline& deadline);

  // Appends facts to `needs`. False, with `needs` in any state, if the conditions can never hold.
  bool require(const std::vector<Condition>& conditions, Binding& binding, Buffer<FactId>& needs);

  // Adds the axioms of each derived atom that was required, and of those that they require.
  void add_derivations();

 private:
  class Disjunction;

  bool require(const Condition& condition, Binding& binding, Buffer<FactId>& needs);
  bool require_literal(const Condition& literal, const Binding& binding, Buffer<FactId>& needs);
  bool require_comparison(const Condition& condition, const Binding& binding,
                          Buffer<FactId>& needs);
  bool require_at_least(Quantity left, Quantity right, bool is_strict, Buffer<FactId>& needs);
  bool require_witness(const Condition& exists, Binding& binding, Buffer<FactId>& needs);
  bool require_clauses(const Condition& forall, Binding& binding, Buffer<FactId>& needs);
  FactId add_fact(Fact fact);
  FactId negation_of(FactId fact, Fact::Kind kind);

  const Task& task_;
  const Grounding& grounding_;
  ExpressionGrounder& expressions_;
  GroundTask& out_;
  Deadline& deadline_;
  KeyNumbers derived_atoms_;
  Interner<FactId> disjunctions_;
  Interner<std::uint64_t> comparisons_;
  Buffer<FactId> derived_facts_, disjunction_facts_, comparison_facts_;  // by their numbers above
};

}  // namespace sofai
