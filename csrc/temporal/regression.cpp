#include "temporal/regression.h"

#include "pddl/patterns.h"
#include "pddl/type_slips.h"

namespace sofai {
namespace {

// With no parts, a conjunction is true and a disjunction is false.
Condition junction(Condition::Kind kind, std::vector<Condition> parts) {
  if (parts.size() == 1) return std::move(parts[0]);
  Condition result;
  result.kind = kind;
  result.parts = std::move(parts);
  return result;
}

void add_conjuncts(Condition condition, std::vector<Condition>& conjuncts) {
  if (condition.kind == Condition::kAnd) {
    for (Condition& part : condition.parts) add_conjuncts(std::move(part), conjuncts);
    return;
  }
  const auto is_the_same_literal = [&](const Condition& other) {
    return other.kind == condition.kind && other.negated == condition.negated &&
           are_written_alike(other.atom, condition.atom);
  };
  const bool is_literal = condition.kind == Condition::kAtom || condition.kind == Condition::kSame;
  if (is_literal && std::any_of(conjuncts.begin(), conjuncts.end(), is_the_same_literal)) return;
  conjuncts.push_back(std::move(condition));
}

}  // namespace

bool is_among(const Pattern& pattern, const std::vector<Pattern>& patterns) {
  const auto is_alike = [&](const Pattern& other) { return are_written_alike(pattern, other); };
  return std::any_of(patterns.begin(), patterns.end(), is_alike);
}

void append_parts(Effect& effect, const Effect& more) {
  const auto append = [](auto& items, const auto& others) {
    items.insert(items.end(), others.begin(), others.end());
  };
  append(effect.adds, more.adds);
  append(effect.deletes, more.deletes);
  append(effect.updates, more.updates);
  append(effect.nested, more.nested);
}

Expression value_after(const Update& update, const Expression& before) {
  static constexpr Expression::Kind kOperations[] = {Expression::kAdd, Expression::kSubtract,
                                                     Expression::kMultiply, Expression::kDivide};
  if (update.kind == Update::kAssign) return update.amount;
  return {kOperations[update.kind - Update::kIncrease], 0, {}, {before, update.amount}};
}

void Regression::add_sufficient(Condition condition, std::vector<Condition>& conjuncts) {
  deadline_.tick(conjuncts.size());
  regress(condition, /*is_exact=*/false);
  add_conjuncts(std::move(condition), conjuncts);
}

void Regression::add_differences(const Pattern& pattern, const std::vector<Pattern>& others,
                                 std::vector<Condition>& conjuncts) const {
  for (const Pattern& other : others) {
    const std::optional<Condition> differs = difference(pattern, other);
    deadline_.tick(differs ? 16 + conjuncts.size() : 1);
    if (differs) add_conjuncts(*differs, conjuncts);
  }
}

void Regression::regress(Expression& expression) const {
  for (Expression& operand : expression.operands) regress(operand);
  if (expression.kind != Expression::kFunction) return;
  const Pattern function = expression.function;
  for (const Update& update : start_.updates) {
    deadline_.tick();
    if (!are_written_alike(update.function, function)) continue;
    expression = value_after(update, expression);
    each_expression(expression, [&](const Expression&) { deadline_.tick(16); });
  }
}

void Regression::regress(Effect& effect) {
  enter(effect.variables);
  for (Condition& condition : effect.conditions) regress(condition, /*is_exact=*/true);
  regress_parts(effect);
}

void Regression::regress_timed(Effect& effect) {
  enter(effect.variables);
  for (Condition& condition : effect.conditions) {
    if (condition.moment != Moment::kStart) regress(condition, /*is_exact=*/true);
  }
  regress_parts(effect);
}

void Regression::regress_parts(Effect& effect) {
  for (Update& update : effect.updates) regress(update.amount);
  for (Effect& inner : effect.nested) regress(inner);
}

void Regression::regress(Condition& condition, bool is_exact) {
  enter(condition.variables);
  for (Expression& side : condition.sides) regress(side);
  for (Condition& part : condition.parts) regress(part, is_exact);
  if (condition.kind != Condition::kAtom) return;
  const std::uint8_t level = condition.level;
  regress_literal(condition, is_exact);
  condition.level = level;
}

// An atom holds afterwards if it is added, or if it held and is not deleted.
void Regression::regress_literal(Condition& literal, bool is_exact) const {
  deadline_.tick(16 + start_.adds.size() + start_.deletes.size());
  const Pattern atom = literal.atom;
  const bool is_negated = literal.negated;
  const std::vector<Pattern>& helpers = is_negated ? start_.deletes : start_.adds;
  std::vector<Condition> ways = {literal};
  if (is_among(atom, helpers)) {
    ways = {junction(Condition::kAnd, {})};
  } else if (is_exact) {
    for (const Pattern& helper : helpers) {
      if (const auto differs = difference(atom, helper)) ways.push_back(negation(*differs));
    }
  }
  std::vector<Condition> needs;
  if (is_negated) {
    needs.push_back(junction(Condition::kOr, std::move(ways)));
    add_differences(atom, start_.adds, needs);
    literal = junction(Condition::kAnd, std::move(needs));
    return;
  }
  if (!is_among(atom, helpers)) {
    needs.push_back(literal);
    add_differences(atom, start_.deletes, needs);
    ways[0] = junction(Condition::kAnd, std::move(needs));
  }
  literal = junction(Condition::kOr, std::move(ways));
}

void Regression::enter(const std::vector<Variable>& variables) {
  for (const Variable& variable : variables) scope_[variable.slot] = &variable;
}

// The condition under which two patterns stand for different atoms. Nothing if they always do.
std::optional<Condition> Regression::difference(const Pattern& one, const Pattern& other) const {
  if (one.symbol != other.symbol) return std::nullopt;
  std::vector<Condition> differences;
  for (std::size_t index = 0; index < one.terms.size(); ++index) {
    const Term first = one.terms[index], second = other.terms[index];
    if (first == second) continue;
    if (!may_be_same(first, second)) return std::nullopt;
    Condition& differs = differences.emplace_back();
    differs.kind = Condition::kSame;
    differs.negated = true;
    differs.atom.terms = {first, second};
  }
  return junction(Condition::kOr, std::move(differences));
}

// It asks the types and not their objects, so that all problems of a domain get the same actions.
bool Regression::may_be_same(Term one, Term other) const {
  if (!one.is_variable || !other.is_variable) return one.is_variable || other.is_variable;
  const TypeId first = scope_[one.index]->type, second = scope_[other.index]->type;
  const auto may_include = [&](TypeId wide, TypeId narrow) {
    return wide == kObjectType || !task_.types[wide].alternatives.empty() ||
           supertypes_of(task_, narrow, deadline_)[wide];
  };
  return may_include(first, second) || may_include(second, first);
}

}  // namespace sofai
