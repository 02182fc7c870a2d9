#include "sim/trends.h"

namespace sofai {

Trends::Trends(const Task& task) {
  for (const Symbol& symbol : task.symbols) {
    is_never_negative_.push_back(symbol.source == Source::kStaticValue);
  }
  for (const auto& [function, value] : task.static_values) {
    if (value < 0) is_never_negative_[task.symbol_of(function)] = false;
  }
}

Trend Trends::of(const Update& update) const {
  if (!is_never_negative(update.amount)) return kEitherWay;
  if (update.kind == Update::kIncrease) return kRises;
  return update.kind == Update::kDecrease ? kFalls : kEitherWay;
}

Trend Trends::with_operand(const Expression& expression, std::size_t index) const {
  if (expression.kind == Expression::kAdd) return kRises;
  if (expression.kind == Expression::kSubtract) return index == 0 ? kRises : kFalls;
  if (expression.kind == Expression::kDivide && index > 0) return kEitherWay;
  for (std::size_t other = 0; other < expression.operands.size(); ++other) {
    if (other != index && !is_never_negative(expression.operands[other])) return kEitherWay;
  }
  return kRises;
}

bool Trends::is_never_negative(const Expression& expression) const {
  switch (expression.kind) {
    case Expression::kNumber:
      return expression.number >= 0;
    case Expression::kFunction:
      return is_never_negative_[expression.function.symbol];
    case Expression::kSubtract:
      return false;
    default:
      return std::all_of(expression.operands.begin(), expression.operands.end(),
                         [&](const Expression& operand) { return is_never_negative(operand); });
  }
}

}  // namespace sofai
