#include "sim/linear_sum.h"

#include <cassert>
#include <cmath>

namespace sofai {
namespace {

// Where `known` is given, the expression is ground, and that task has its static values.
std::optional<LinearSum> as_sum(const Expression& expression, const Task* known);

LinearSum function_as_sum(const Pattern& function, const Task* known) {
  LinearSum sum;
  if (const double* value = known ? known->static_value_map.find(function.base) : nullptr) {
    sum.constant = *value;
  } else {
    sum.terms.push_back({1, &function});
  }
  return sum;
}

std::optional<LinearSum> operands_as_sum(const Expression& expression, const Task* known) {
  LinearSum sum;
  for (const Expression& operand : expression.operands) {
    const std::optional<LinearSum> part = as_sum(operand, known);
    if (!part) return std::nullopt;
    const bool is_subtracted =
        expression.kind == Expression::kSubtract && &operand != &expression.operands[0];
    sum.add(*part, is_subtracted ? -1 : 1);
  }
  return sum;
}

// A product or a quotient is linear if at most one operand varies, and that is not the divisor.
std::optional<LinearSum> product_as_sum(const Expression& expression, const Task* known) {
  double factor = 1;
  std::optional<LinearSum> varying;
  for (const Expression& operand : expression.operands) {
    const bool divides =
        expression.kind == Expression::kDivide && &operand != &expression.operands[0];
    const std::optional<LinearSum> part = as_sum(operand, known);
    if (!part) return std::nullopt;
    if (part->is_constant()) {
      factor = divides ? factor / part->constant : factor * part->constant;
    } else if (varying || divides) {
      return std::nullopt;
    } else {
      varying = part;
    }
  }
  if (!std::isfinite(factor)) return std::nullopt;
  LinearSum sum;
  if (varying) {
    sum.add(*varying, factor);
  } else {
    sum.constant = factor;
  }
  return sum;
}

std::optional<LinearSum> as_sum(const Expression& expression, const Task* known) {
  LinearSum sum;
  switch (expression.kind) {
    case Expression::kNumber:
      sum.constant = expression.number;
      return sum;
    case Expression::kTotalTime:
      sum.per_step = 1;
      return sum;
    case Expression::kFunction:
      return function_as_sum(expression.function, known);
    case Expression::kAdd:
    case Expression::kSubtract:
      return operands_as_sum(expression, known);
    case Expression::kMultiply:
    case Expression::kDivide:
      return product_as_sum(expression, known);
    default:
      return std::nullopt;
  }
}

}  // namespace

void LinearSum::add(const LinearSum& other, double factor) {
  constant += factor * other.constant;
  per_step += factor * other.per_step;
  for (const Term term : other.terms) terms.push_back({factor * term.factor, term.function});
}

std::optional<LinearSum> linear_sum(const Expression& expression) {
  return as_sum(expression, nullptr);
}

std::optional<LinearSum> linear_metric(const Task& task) {
  assert(task.metric);
  const std::optional<LinearSum> written = as_sum(task.metric->expression, &task);
  if (!written) return std::nullopt;
  LinearSum sum;
  sum.add(*written, task.metric->minimize ? 1 : -1);
  return sum;
}

}  // namespace sofai
