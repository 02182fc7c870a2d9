// Conditions, numeric expressions and effects, with names resolved and negation pushed inwards.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "pddl/limits.h"
#include "support/id.h"

namespace sofai {

// Objects are plain numbers, since atoms are computed from them.
using ObjectId = std::uint32_t;
using TypeId = Id<struct TypeKind>;
using SymbolId = Id<struct SymbolKind>;  // a predicate or a function
using ActionId = Id<struct ActionKind>;

// A ground atom or numeric fluent: its symbol's base, plus its arguments packed into bit fields.
// Nothing is enumerated to number them, and those of one symbol sort by their arguments.
using Atom = std::uint64_t;

// The objects that variables stand for, by slot. The last slot must hold 0: the unused fields of a
// Pattern read it.
using Binding = std::array<ObjectId, kMaxVariables + 1>;

struct Variable {
  std::string name;
  TypeId type;
  std::uint32_t slot;
};

struct Term {
  bool is_variable;
  std::uint32_t index;  // a slot or an object

  ObjectId in(const Binding& binding) const { return is_variable ? binding[index] : index; }
};

// Where a symbol's truth or value comes from. Atoms are numbered in this order.
enum class Source : std::uint8_t { kStatic, kFluent, kDerived, kStaticValue, kFluentValue };

// An atom with variables, compiled so that grounding it takes one shift and one addition for each.
struct Pattern {
  // Which variable goes into which bits of the atom.
  struct Field {
    std::uint8_t slot = kMaxVariables;
    std::uint8_t shift = 0;
  };

  Atom ground(const Binding& binding) const {
    Atom atom = base + (Atom{binding[first[0].slot]} << first[0].shift) +
                (Atom{binding[first[1].slot]} << first[1].shift);
    for (const Field field : rest) atom += Atom{binding[field.slot]} << field.shift;
    return atom;
  }

  Atom base = 0;  // includes the constant arguments, so it is the atom itself if all are constant
  std::array<Field, 2> first;  // most atoms have at most two variables, and then need no loop
  Source source = Source::kStatic;
  std::vector<Field> rest;
  SymbolId symbol{0};
  std::vector<Term> terms;
};

struct Expression {
  enum Kind { kNumber, kFunction, kDuration, kTotalTime, kAdd, kSubtract, kMultiply, kDivide };
  static constexpr const char* kWords[] = {"", "", "?duration", "total-time", "+", "-", "*", "/"};

  Kind kind = kNumber;
  double number = 0;
  Pattern function;
  std::vector<Expression> operands;
};

// When a durative action needs a condition, or has an effect. All else happens at the start. An
// effect over all is continuous: it has only increases and decreases, whose amounts are rates.
enum class Moment : std::uint8_t { kStart, kOverAll, kEnd };

inline const char* words_for(Moment moment) {
  static constexpr const char* kWords[] = {"at start", "over all", "at end"};
  return kWords[static_cast<int>(moment)];
}

struct Condition {
  enum Kind : std::uint8_t { kAtom, kSame, kCompare, kAnd, kOr, kExists, kForall };
  enum Relation : std::uint8_t { kLess, kAtMost, kEqual, kAtLeast, kGreater };
  static constexpr const char* kWords[] = {"", "=", "", "and", "or", "exists", "forall"};
  static constexpr const char* kRelations[] = {"<", "<=", "=", ">=", ">"};

  Kind kind = kAnd;
  bool negated = false;  // only kAtom, kSame and kCompare
  Relation relation = kEqual;
  // Directly inside a quantifier: how many of its variables must be bound to test this part.
  // Parts are sorted by level, so a failing one cuts off the remaining variables.
  std::uint8_t level = 0;
  Moment moment = Moment::kStart;  // of a conjunct of an action's or an effect's condition
  // An `exists` without variables that the parser has added. It says that the action gives no
  // object fluent of `atom.symbol` two values.
  bool is_agreement = false;
  Pattern atom;  // kSame keeps its two terms here
  std::vector<Expression> sides;
  std::vector<Variable> variables;
  std::vector<Condition> parts;  // conjuncts of kAnd and kExists, disjuncts of kOr and kForall
};

// Neither it nor the condition holds where a comparison is undefined.
inline Condition negation(Condition condition) {
  constexpr Condition::Kind kDuals[] = {Condition::kOr, Condition::kAnd, Condition::kForall,
                                        Condition::kExists};
  if (condition.kind < Condition::kAnd) {
    condition.negated = !condition.negated;
    return condition;
  }
  condition.kind = kDuals[condition.kind - Condition::kAnd];
  for (Condition& part : condition.parts) part = negation(std::move(part));
  return condition;
}

// Whether it compares ?duration with a bound, which is its second side.
inline bool is_duration_constraint(const Condition& condition) {
  return condition.kind == Condition::kCompare && condition.sides[0].kind == Expression::kDuration;
}

struct Update {
  enum Kind { kAssign, kIncrease, kDecrease, kScaleUp, kScaleDown };
  static constexpr const char* kWords[] = {"assign", "increase", "decrease", "scale-up",
                                           "scale-down"};

  Kind kind;
  Pattern function;
  Expression amount;
};

// Happens for every binding of `variables` under which all `conditions` hold.
struct Effect {
  std::vector<Variable> variables;
  std::vector<Condition> conditions;
  std::vector<Pattern> adds, deletes;
  std::vector<Update> updates;
  std::vector<Effect> nested;
  Moment moment = Moment::kStart;  // of an effect that is directly nested in a durative action's
};

inline bool is_unconditional(const Effect& effect) {
  return effect.variables.empty() && effect.conditions.empty();
}

// Calls `visit` on a formula and on everything inside it of the same class.
template <class E, class Visit>
void each_expression(E& expression, Visit&& visit) {
  visit(expression);
  for (auto& operand : expression.operands) each_expression(operand, visit);
}

template <class Conditions, class Visit>
void each_condition(Conditions& conditions, Visit&& visit) {
  for (auto& condition : conditions) {
    visit(condition);
    each_condition(condition.parts, visit);
  }
}

template <class E, class Visit>
void each_effect(E& effect, Visit&& visit) {
  visit(effect);
  for (auto& inner : effect.nested) each_effect(inner, visit);
}

// Calls `visit` on each variable slot that a condition mentions.
template <class Visit>
void each_slot(const Condition& condition, Visit&& visit) {
  const auto scan = [&](const Pattern& pattern) {
    for (const Term term : pattern.terms) {
      if (term.is_variable) visit(term.index);
    }
  };
  scan(condition.atom);
  for (const Expression& side : condition.sides) {
    each_expression(side, [&](const Expression& inner) { scan(inner.function); });
  }
  for (const Condition& part : condition.parts) each_slot(part, visit);
}

}  // namespace sofai
