// Builds conditions, and folds away the parts that are plainly true or false.
#pragma once

#include "pddl/formula.h"

namespace sofai::logic {

inline Condition truth(bool value) {
  Condition constant;
  constant.kind = value ? Condition::kAnd : Condition::kOr;
  return constant;
}

inline bool is(bool value, const Condition& condition) {
  return condition.kind == (value ? Condition::kAnd : Condition::kOr) && condition.parts.empty();
}

Condition atom(Pattern pattern);
Condition comparison(Expression left, Condition::Relation relation, Expression right);
Condition all_of(std::vector<Condition> parts);
Condition any_of(std::vector<Condition> parts);
// The variables must have consecutive slots.
Condition for_all(std::vector<Variable> variables, Condition body);
Condition exists(std::vector<Variable> variables, Condition body);

// Appends the conjuncts of a condition.
void append(std::vector<Condition>& conjuncts, Condition condition, Moment moment = Moment::kStart);

inline Expression number(double value) { return {Expression::kNumber, value, {}, {}}; }
inline Expression value_of(Pattern function) { return {Expression::kFunction, 0, function, {}}; }

inline Expression operation(Expression left, Expression::Kind kind, Expression right) {
  return {kind, 0, {}, {std::move(left), std::move(right)}};
}

// An atom of a symbol whose arguments are these variables.
Pattern pattern_over(SymbolId symbol, const std::vector<Variable>& variables);

}  // namespace sofai::logic
