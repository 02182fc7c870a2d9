#include "sim/step_costs.h"

namespace sofai {
namespace {

std::optional<double> constant_value(const Task& task, const Expression& expression) {
  if (expression.kind == Expression::kNumber) return expression.number;
  if (expression.kind != Expression::kFunction) return std::nullopt;
  const double* value = task.static_value_map.find(expression.function.base);
  return value ? std::optional(*value) : std::nullopt;
}

}  // namespace

StepCosts::StepCosts(const Task& task) : task_(task) {
  if (task.total_cost || !task.metric) return;
  if (!add_weights(task.metric->expression, task.metric->minimize ? 1 : -1)) weights_.clear();
}

double StepCosts::of(const World& before, const Change& change) const {
  if (are_all_one()) return 1;
  double cost = weight_of_length_;
  if (task_.total_cost) {
    for (const Change::Assignment& increase : change.assignments) cost += increase.amount;
    return cost;
  }
  for (const auto& [fluent, value] : change.values) {
    for (const auto& [weighted, weight] : weights_) {
      if (weighted == fluent) cost += weight * (value - before.value(fluent));
    }
  }
  return cost > 0 ? cost : 0;
}

// False if the expression is not linear.
bool StepCosts::add_weights(const Expression& expression, double factor) {
  const std::vector<Expression>& operands = expression.operands;
  if (expression.kind == Expression::kTotalTime) weight_of_length_ += factor;
  if (expression.function.source == Source::kFluentValue) {
    weights_.emplace_back(expression.function.base, factor);
  }
  if (expression.kind == Expression::kAdd || expression.kind == Expression::kSubtract) {
    for (std::size_t index = 0; index < operands.size(); ++index) {
      const bool is_subtracted = expression.kind == Expression::kSubtract && index > 0;
      if (!add_weights(operands[index], is_subtracted ? -factor : factor)) return false;
    }
    return true;
  }
  const Expression* variable = nullptr;
  for (std::size_t index = 0; index < operands.size(); ++index) {
    const bool divides = expression.kind == Expression::kDivide && index > 0;
    if (const std::optional<double> constant = constant_value(task_, operands[index])) {
      factor = divides ? factor / *constant : factor * *constant;
    } else if (divides || std::exchange(variable, &operands[index])) {
      return false;
    }
  }
  return !variable || (std::isfinite(factor) && add_weights(*variable, factor));
}

}  // namespace sofai
