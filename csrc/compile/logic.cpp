#include "compile/logic.h"

#include "pddl/formula_reader.h"

namespace sofai::logic {
namespace {

Condition junction(bool is_conjunction, std::vector<Condition> parts) {
  Condition result = truth(is_conjunction);
  for (Condition& part : parts) {
    if (is(!is_conjunction, part)) return truth(!is_conjunction);
    absorb(result.parts, result.kind, std::move(part));
  }
  for (Condition& part : result.parts) {
    part.level = 0;
    part.moment = Moment::kStart;
  }
  return result.parts.size() == 1 ? Condition(result.parts[0]) : result;
}

Condition quantifier(bool is_universal, std::vector<Variable> variables, Condition body) {
  if (variables.empty() || is(is_universal, body)) return body;
  Condition result;
  result.kind = is_universal ? Condition::kForall : Condition::kExists;
  result.variables = std::move(variables);
  absorb(result.parts, is_universal ? Condition::kOr : Condition::kAnd, std::move(body));
  for (Condition& part : result.parts) part.level = 0;
  sort_by_level(result.parts, result.variables);
  return result;
}

}  // namespace

Condition atom(Pattern pattern) {
  Condition condition;
  condition.kind = Condition::kAtom;
  condition.atom = std::move(pattern);
  return condition;
}

Condition comparison(Expression left, Condition::Relation relation, Expression right) {
  Condition condition;
  condition.kind = Condition::kCompare;
  condition.relation = relation;
  condition.sides = {std::move(left), std::move(right)};
  return condition;
}

Condition all_of(std::vector<Condition> parts) { return junction(true, std::move(parts)); }
Condition any_of(std::vector<Condition> parts) { return junction(false, std::move(parts)); }

Condition for_all(std::vector<Variable> variables, Condition body) {
  return quantifier(true, std::move(variables), std::move(body));
}

Condition exists(std::vector<Variable> variables, Condition body) {
  return quantifier(false, std::move(variables), std::move(body));
}

void append(std::vector<Condition>& conjuncts, Condition condition, Moment moment) {
  const std::size_t first = conjuncts.size();
  absorb(conjuncts, Condition::kAnd, std::move(condition));
  for (std::size_t index = first; index < conjuncts.size(); ++index) {
    conjuncts[index].level = 0;
    conjuncts[index].moment = moment;
  }
}

Pattern pattern_over(SymbolId symbol, const std::vector<Variable>& variables) {
  Pattern pattern;
  pattern.symbol = symbol;
  for (const Variable& variable : variables) pattern.terms.push_back({true, variable.slot});
  return pattern;
}

}  // namespace sofai::logic
