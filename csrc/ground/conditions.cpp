#include "ground/conditions.h"

#include "sim/world.h"

namespace sofai {

// Gathers alternatives at the end of `needs`, each closed by kNone, and then puts in their place
// the one fact that stands for them all.
class ConditionGrounder::Disjunction {
 public:
  Disjunction(ConditionGrounder& grounder, Buffer<FactId>& needs)
      : grounder_(grounder), needs_(needs), first_(needs.size()), next_(first_) {}

  // Ends the alternative that was just appended. True once the disjunction is sure to hold.
  bool end_alternative(bool is_possible) {
    if (!is_possible) {
      needs_.resize(next_);
    } else if (needs_.size() == next_) {
      always_holds_ = true;
    } else {
      sort_unique_from(needs_, next_);
      needs_.push_back(kNone);
      next_ = needs_.size();
      ++count_;
    }
    return always_holds_;
  }

  // False if no alternative is possible.
  bool finish() {
    if (always_holds_ || count_ == 0) {
      needs_.resize(first_);
      return always_holds_;
    }
    if (count_ == 1) {
      needs_.pop_back();
      return true;
    }
    const Span<FactId> alternatives(needs_.begin() + first_, needs_.size() - first_);
    const auto [number, is_new] = grounder_.disjunctions_.insert(alternatives);
    if (is_new) grounder_.disjunction_facts_.push_back(add_axioms(alternatives));
    needs_.resize(first_);
    needs_.push_back(grounder_.disjunction_facts_[number]);
    return true;
  }

 private:
  FactId add_axioms(Span<FactId> alternatives) {
    const FactId head = grounder_.add_fact({Fact::kDerived});
    for (const FactId* first = alternatives.begin(); first != alternatives.end();) {
      grounder_.deadline_.tick(8);
      const FactId* last = std::find(first, alternatives.end(), kNone);
      grounder_.out_.heads.push_back(head);
      grounder_.out_.bodies.push_back({first, static_cast<std::size_t>(last - first)});
      first = last + 1;
    }
    return head;
  }

  ConditionGrounder& grounder_;
  Buffer<FactId>& needs_;
  std::size_t first_, next_;
  std::size_t count_ = 0;
  bool always_holds_ = false;
};

ConditionGrounder::ConditionGrounder(const Task& task, const Grounding& grounding,
                                     ExpressionGrounder& expressions, GroundTask& out,
                                     Deadline& deadline)
    : task_(task),
      grounding_(grounding),
      expressions_(expressions),
      out_(out),
      deadline_(deadline),
      derived_atoms_(deadline),
      disjunctions_(deadline),
      comparisons_(deadline),
      derived_facts_(deadline),
      disjunction_facts_(deadline),
      comparison_facts_(deadline) {}

bool ConditionGrounder::require(const std::vector<Condition>& conditions, Binding& binding,
                                Buffer<FactId>& needs) {
  for (const Condition& condition : conditions) {
    if (!require(condition, binding, needs)) return false;
  }
  return true;
}

bool ConditionGrounder::require(const Condition& condition, Binding& binding,
                                Buffer<FactId>& needs) {
  deadline_.tick(4);
  if (const auto truth = fixed_truth(task_, condition, binding)) return *truth;
  switch (condition.kind) {
    case Condition::kAtom:
      return require_literal(condition, binding, needs);
    case Condition::kCompare:
      return require_comparison(condition, binding, needs);
    case Condition::kAnd:
      return require(condition.parts, binding, needs);
    case Condition::kExists:
      return require_witness(condition, binding, needs);
    default:
      return require_clauses(condition, binding, needs);
  }
}

bool ConditionGrounder::require_literal(const Condition& literal, const Binding& binding,
                                        Buffer<FactId>& needs) {
  const Atom atom = literal.atom.ground(binding);
  if (literal.atom.source == Source::kDerived) {
    const auto [number, is_new] = derived_atoms_.insert(atom);
    if (is_new) derived_facts_.push_back(add_fact({Fact::kDerived, kNone, literal.atom.symbol}));
    const FactId fact = derived_facts_[number];
    needs.push_back(literal.negated ? negation_of(fact, Fact::kNegatedDerived) : fact);
    return true;
  }
  const FactId fact = grounding_.find_fact(atom);
  if (fact == kNone) return literal.negated;
  needs.push_back(literal.negated ? negation_of(fact, Fact::kNegatedFluent) : fact);
  return true;
}

// With an undefined side neither a comparison nor its negation holds, so the negation of one
// relation is just another.
bool ConditionGrounder::require_comparison(const Condition& condition, const Binding& binding,
                                           Buffer<FactId>& needs) {
  Quantity left = expressions_.ground(condition.sides[0], binding);
  Quantity right = expressions_.ground(condition.sides[1], binding);
  const Condition::Relation relation = condition.relation;
  if (relation != Condition::kEqual) {
    const bool is_strict = relation == Condition::kLess || relation == Condition::kGreater;
    if ((relation < Condition::kEqual) != condition.negated) std::swap(left, right);
    return require_at_least(left, right, is_strict != condition.negated, needs);
  }
  if (!condition.negated) {
    return require_at_least(left, right, false, needs) &&
           require_at_least(right, left, false, needs);
  }
  Disjunction differs(*this, needs);
  differs.end_alternative(require_at_least(left, right, true, needs));
  differs.end_alternative(require_at_least(right, left, true, needs));
  return differs.finish();
}

bool ConditionGrounder::require_at_least(Quantity left, Quantity right, bool is_strict,
                                         Buffer<FactId>& needs) {
  Numbers& numbers = *out_.numbers;
  const Comparison comparison{left, right, is_strict};
  if (left.is_constant() && right.is_constant()) return numbers.holds(comparison, {});
  if (std::isnan(left.constant) || std::isnan(right.constant)) return false;
  const std::uint64_t key[] = {left.program, bits_of(left.constant), right.program,
                               bits_of(right.constant), is_strict};
  const auto [number, is_new] = comparisons_.insert({key, std::size(key)});
  if (is_new) {
    numbers.comparisons.push_back(comparison);
    comparison_facts_.push_back(add_fact({Fact::kComparison, number}));
  }
  needs.push_back(comparison_facts_[number]);
  return true;
}

bool ConditionGrounder::require_witness(const Condition& exists, Binding& binding,
                                        Buffer<FactId>& needs) {
  const auto may_hold = [&](const Condition& part) {
    if (const auto truth = fixed_truth(task_, part, binding)) return *truth;
    if (!is_fluent_atom(part)) return true;
    return grounding_.find_fact(part.atom.ground(binding)) != kNone;
  };
  Disjunction witnesses(*this, needs);
  scan(task_, deadline_, exists.variables, exists.parts, binding, may_hold,
       [&] { return witnesses.end_alternative(require(exists.parts, binding, needs)); });
  return witnesses.finish();
}

// A disjunction is a universal condition with no variables.
bool ConditionGrounder::require_clauses(const Condition& forall, Binding& binding,
                                        Buffer<FactId>& needs) {
  const auto may_fail = [&](const Condition& part) {
    return fixed_truth(task_, part, binding) != true;
  };
  const auto is_impossible = [&] {
    Disjunction clause(*this, needs);
    for (const Condition& part : forall.parts) {
      if (clause.end_alternative(require(part, binding, needs))) break;
    }
    return !clause.finish();
  };
  return !scan(task_, deadline_, forall.variables, forall.parts, binding, may_fail, is_impossible);
}

void ConditionGrounder::add_derivations() {
  Binding binding{};
  Buffer<FactId> body(deadline_);
  for (std::uint32_t number = 0; number < derived_atoms_.size(); ++number) {
    const FactId head = derived_facts_[number];
    for (const std::uint32_t index : task_.symbols[out_.facts[head].symbol].rules) {
      const Rule& rule = task_.rules[index];
      body.clear();
      if (!bind_head(task_, rule, derived_atoms_[number], binding)) continue;
      if (!require(rule.body, binding, body)) continue;
      sort_unique_from(body);
      out_.heads.push_back(head);
      out_.bodies.push_back(body);
    }
  }
}

FactId ConditionGrounder::add_fact(Fact fact) {
  const FactId id = out_.facts.next_id();
  out_.facts.push_back(fact);
  return id;
}

FactId ConditionGrounder::negation_of(FactId fact, Fact::Kind kind) {
  if (out_.facts[fact].negation == kNone) {
    const FactId negation = add_fact({kind, fact, out_.facts[fact].symbol});
    out_.facts[fact].negation = negation;
  }
  return out_.facts[fact].negation;
}

}  // namespace sofai
