#include "temporal/durations.h"

#include <algorithm>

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

bool gains_from_duration(const Task& task, const Action& action) {
  const bool are_tallies_costs = !task.metric || task.metric->minimize;
  bool gains = false;
  each_effect(action.effect, [&](const Effect& effect) {
    each_side(effect.conditions,
              [&](const Expression& side) { gains |= contains(side, Expression::kDuration); });
    for (const Update& update : effect.updates) {
      const bool is_cost = are_tallies_costs && update.kind == Update::kIncrease &&
                           task.symbols[update.function.symbol].is_tally;
      gains |= !is_cost && contains(update.amount, Expression::kDuration);
    }
  });
  return gains;
}

}  // namespace

PlannedDuration planned_duration(const Task& task, const Action& action) {
  if (!action.is_durative) return {{constant(0)}};
  std::vector<Expression> lower, upper;
  for (const Condition& condition : action.precondition) {
    if (!is_duration_constraint(condition) || condition.negated) continue;
    const Expression& bound = condition.sides[1];
    if (contains(bound, Expression::kDuration)) continue;
    if (condition.relation == Condition::kEqual) return {{bound}};
    if (condition.relation < Condition::kEqual) {
      upper.push_back(bound_of(condition));
    } else if (bound.kind != Expression::kNumber || bound.number >= kSeparation) {
      lower.push_back(bound_of(condition));
    }
  }
  if (!upper.empty() && gains_from_duration(task, action)) return {upper, /*are_upper=*/true};
  if (lower.empty()) lower.push_back(constant(kSeparation));
  return {lower};
}

bool is_met_by_choice(const Condition& condition) {
  return is_duration_constraint(condition) && condition.relation == Condition::kEqual &&
         !condition.negated && condition.moment == Moment::kStart;
}

bool counts_time(const Task& task) {
  return !task.metric || contains(task.metric->expression, Expression::kTotalTime);
}

void substitute(Expression& expression, Expression::Kind kind, const Expression& replacement,
                Deadline& deadline) {
  if (expression.kind == kind) {
    each_expression(replacement, [&](const Expression&) { deadline.tick(16); });
    expression = replacement;
    return;
  }
  for (Expression& operand : expression.operands) substitute(operand, kind, replacement, deadline);
}

void substitute_duration(Action& action, const Expression& duration, Deadline& deadline) {
  const auto put_in = [&](Expression& each) {
    deadline.tick(16);
    substitute(each, Expression::kDuration, duration, deadline);
  };
  each_side(action.precondition, put_in);
  each_side_and_amount(action.effect, put_in);
}

bool contains(const Expression& expression, Expression::Kind kind) {
  bool found = false;
  each_expression(expression, [&](const Expression& inner) { found |= inner.kind == kind; });
  return found;
}

bool reads_duration(const Condition& condition) {
  const auto reads = [](const Expression& side) { return contains(side, Expression::kDuration); };
  return std::any_of(condition.sides.begin(), condition.sides.end(), reads) ||
         std::any_of(condition.parts.begin(), condition.parts.end(), reads_duration);
}

}  // namespace sofai
