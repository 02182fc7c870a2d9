#include "temporal/durations.h"

namespace sofai {
namespace {

Expression constant(double number) { return {Expression::kNumber, number, {}, {}}; }

// The nearest duration that a constraint allows.
Expression bound_of(const Condition& constraint) {
  const Expression& bound = constraint.sides[1];
  if (constraint.relation == Condition::kLess) {
    return {Expression::kSubtract, 0, {}, {bound, constant(kTimeGrid)}};
  }
  if (constraint.relation == Condition::kGreater) {
    return {Expression::kAdd, 0, {}, {bound, constant(kTimeGrid)}};
  }
  return bound;
}

}  // namespace

Expression planned_duration(const Action& action) {
  if (!action.is_durative) return constant(0);
  const Condition *lower = nullptr, *upper = nullptr;
  for (const Condition& condition : action.precondition) {
    if (!is_duration_constraint(condition) || condition.negated) continue;
    if (contains(condition.sides[1], Expression::kDuration)) continue;
    if (condition.relation == Condition::kEqual) return condition.sides[1];
    const Condition*& bound = condition.relation < Condition::kEqual ? upper : lower;
    // A bound that depends on the state is more often the tight one than a number is.
    if (!bound || bound->sides[1].kind == Expression::kNumber) bound = &condition;
  }
  if (upper && reads_duration(action.effect)) return bound_of(*upper);
  const bool allows_any = !lower || (lower->sides[1].kind == Expression::kNumber &&
                                     lower->sides[1].number < kSeparation);
  return allows_any ? constant(kSeparation) : bound_of(*lower);
}

bool reads_duration(const Effect& effect) {
  bool reads = false;
  each_side_and_amount(effect, [&](const Expression& expression) {
    reads |= contains(expression, Expression::kDuration);
  });
  return reads;
}

bool counts_time(const Task& task) {
  return !task.metric || contains(task.metric->expression, Expression::kTotalTime);
}

void substitute(Expression& expression, Expression::Kind kind, const Expression& replacement) {
  if (expression.kind == kind) {
    expression = replacement;
    return;
  }
  for (Expression& operand : expression.operands) substitute(operand, kind, replacement);
}

bool contains(const Expression& expression, Expression::Kind kind) {
  bool found = false;
  each_expression(expression, [&](const Expression& inner) { found |= inner.kind == kind; });
  return found;
}

}  // namespace sofai
