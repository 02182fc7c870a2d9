#include "temporal/durations.h"

#include <algorithm>
#include <cmath>

#include "pddl/tolerance.h"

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

// Calls visit(function, is_positive) on each function in an expression, with its sign there. That
// of a factor is taken to be positive.
template <class Visit>
void each_signed_function(const Expression& expression, bool is_positive, const Visit& visit) {
  if (expression.kind == Expression::kFunction) visit(expression.function, is_positive);
  const bool inverts =
      expression.kind == Expression::kSubtract || expression.kind == Expression::kDivide;
  for (std::size_t index = 0; index < expression.operands.size(); ++index) {
    const bool is_inverted = inverts && (index > 0 || expression.operands.size() == 1);
    each_signed_function(expression.operands[index], is_positive != is_inverted, visit);
  }
}

// Whether a condition or a goal is easier to meet when this function is higher, or else lower.
bool is_wanted(const Task& task, SymbolId symbol, bool higher) {
  bool is_wanted = false;
  const auto look_at = [&](const Condition& condition) {
    if (condition.kind != Condition::kCompare || is_duration_constraint(condition)) return;
    const bool wants_left_high = (condition.relation > Condition::kEqual) != condition.negated;
    for (const bool is_left : {true, false}) {
      each_signed_function(condition.sides[!is_left], is_left == wants_left_high,
                           [&](const Pattern& function, bool is_positive) {
                             is_wanted |=
                                 function.symbol == symbol &&
                                 (is_positive == higher || condition.relation == Condition::kEqual);
                           });
    }
  };
  for (const Action& action : task.actions) each_condition(action.precondition, look_at);
  for (const Rule& rule : task.rules) each_condition(rule.body, look_at);
  each_condition(task.goals, look_at);
  return is_wanted;
}

bool helps_by_lasting(const Task& task, const Action& action) {
  bool helps = false;
  each_effect(action.effect, [&](const Effect& effect) {
    for (const Update& update : effect.updates) {
      if (!contains(update.amount, Expression::kDuration)) continue;
      helps |= is_wanted(task, update.function.symbol, /*higher=*/update.kind != Update::kDecrease);
    }
  });
  return helps;
}

}  // namespace

double up_to_grid(double time) {
  constexpr double kSteps = 1 / kTimeGrid, kRounding = 1e-4;  // of a step of the grid
  return std::ceil(time * kSteps - kRounding) / kSteps + 0.0;
}

double on_grid_if_near(double duration) {
  constexpr double kSteps = 1 / kTimeGrid, kRounding = 1e-14;  // relative
  const double nearest = std::round(duration * kSteps) / kSteps;
  return std::abs(nearest - duration) <= kRounding * duration ? nearest : duration;
}

bool can_be_drawn_out(double duration) { return kShortestApart - duration < kDefaultTolerance; }

double drawn_out(double duration) {
  return can_be_drawn_out(duration) ? std::max(duration, kShortestApart) : duration;
}

PlannedDuration planned_duration(const Task& task, const Action& action, OpenDurations open) {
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
  if (upper.empty() && open == OpenDurations::kVeryLong && helps_by_lasting(task, action)) {
    upper.push_back(constant(kVeryLong));
  }
  if (!upper.empty() && gains_from_duration(task, action))
    return {upper, /*are_upper=*/true, lower};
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
