// A task with no variables left. Every condition is a conjunction of facts: negations, comparisons
// and disjunctions are facts of their own, which a state keeps up to date.
#pragma once

#include <memory>

#include "ground/numeric.h"
#include "sim/plan.h"
#include "support/bits.h"

namespace sofai {

using Path = std::vector<OperatorId>;

struct Fact {
  enum Kind : std::uint32_t {
    kFluent,
    kNegatedFluent,  // effects add and delete it, as they do a fluent fact
    kComparison,
    kDerived,  // a derived atom or a disjunction, which axioms make true
    kNegatedDerived,
  };

  bool is_negation() const { return kind == kNegatedFluent || kind == kNegatedDerived; }
  bool is_set_by_effects() const { return kind <= kNegatedFluent; }

  FactId negated() const {
    assert(is_negation());
    return FactId(subject);
  }

  // Its place among the comparisons of the task's Numbers.
  std::uint32_t comparison() const {
    assert(kind == kComparison);
    return subject;
  }

  Kind kind;
  std::uint32_t subject = kNone;  // what `negated` or `comparison` returns
  SymbolId symbol = kNone;        // of an atom or its negation
  FactId negation = kNone;        // if any condition needs it
};

struct GroundState {
  bool has(FactId fact) const {
    assert(fact < 64 * bits.size());
    return has_bit(bits.data(), fact);
  }

  void add(FactId fact) {
    assert(fact < 64 * bits.size());
    set_bit(bits.data(), fact);
  }

  void remove(FactId fact) {
    assert(fact < 64 * bits.size());
    clear_bit(bits.data(), fact);
  }

  void flip(FactId fact) {
    assert(fact < 64 * bits.size());
    bits[fact / 64] ^= Word{1} << fact % 64;
  }

  bool has_all(Span<FactId> facts) const {
    for (const FactId fact : facts) {
      if (!has(fact)) return false;
    }
    return true;
  }

  std::uint32_t count(Span<FactId> facts) const {
    std::uint32_t holding = 0;
    for (const FactId fact : facts) holding += has(fact);
    return holding;
  }

  template <class Visit>
  void each_fact(Visit&& visit) const {
    each_bit<FactId>(bits.data(), bits.size(), visit);
  }

  std::vector<Word> bits;
  Values values;
};

struct GroundTask {
  explicit GroundTask(Deadline& deadline);

  std::uint32_t operator_count() const { return preconditions.size(); }
  Ids<OperatorId> operators() const { return preconditions.ids(); }

  // The facts are the first nodes of the relaxation. kNone for any other node.
  FactId fact_of(NodeId node) const { return node < facts.size() ? FactId(node) : kNone; }

  // An operator's first effect is unconditional, and any others have conditions.
  EffectId first_effect(OperatorId op) const { return effect_starts[op]; }
  Ids<EffectId> effects_of(OperatorId op) const {
    return {first_effect(op), effect_starts[op + 1]};
  }
  bool has_conditional_effects(OperatorId op) const { return effects_of(op).size() > 1; }
  double least_cost(OperatorId op) const { return costs[first_effect(op)]; }
  // Whether an operator has neither conditional nor numeric effects.
  bool is_strips(OperatorId op) const {
    return !has_conditional_effects(op) && updates[first_effect(op)].empty();
  }
  // Whether all are such, and effects set every fact.
  bool is_strips() const;

  // Completes the operator whose effects were added last.
  void add_operator(StepRow step, Span<FactId> precondition);
  void add_effect(Span<FactId> condition, Span<FactId> added, Span<FactId> deleted,
                  Span<GroundUpdate> updated, double cost);

  bool is_step(OperatorId op, const Plan& plan, std::size_t index) const;
  Plan plan_of(const Path& path) const;

  Buffer<Fact, FactId> facts;
  Buffer<Atom, FactId> atoms;    // of the first facts, which are those of the kind kFluent
  Buffer<FactId> initial_facts;  // of those that effects set
  Buffer<FactId> goal;

  Rows<std::uint32_t, OperatorId> steps;  // the action's schema, then its arguments
  Rows<FactId, OperatorId> preconditions;
  Buffer<EffectId> effect_starts;  // and last the number of effects

  Rows<FactId, EffectId> conditions, adds, deletes;
  Rows<GroundUpdate, EffectId> updates;
  Buffer<double, EffectId> costs;  // never negative

  // By axiom.
  Buffer<FactId> heads;
  Rows<FactId> bodies;
  Buffer<std::uint32_t> strata;  // by symbol

  std::unique_ptr<Numbers> numbers;
};

}  // namespace sofai
