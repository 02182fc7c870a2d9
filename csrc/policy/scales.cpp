#include "policy/scales.h"

namespace sofai {

std::vector<double> scales_of(const Task& task, Deadline& deadline) {
  std::vector<double> largest(task.symbols.size());
  for (const auto* values : {&task.initial.values, &task.static_values}) {
    for (const auto& [fluent, value] : *values) {
      deadline.tick(2);
      double& size = largest[task.symbol_of(fluent)];
      size = std::max(size, std::abs(value));
    }
  }
  std::vector<double> scales = largest;
  const auto cover = [&](SymbolId function, const Expression& amount) {
    const bool is_static = amount.function.source == Source::kStaticValue;
    const double size = is_static ? largest[amount.function.symbol] : std::abs(amount.number);
    scales[function] = std::max(scales[function], size);
  };
  const auto cover_sides = [&](const Expression& side, const Expression& other) {
    each_expression(side, [&](const Expression& inner) {
      if (inner.kind == Expression::kFunction) cover(inner.function.symbol, other);
    });
  };
  for (const Action& action : task.actions) {
    deadline.tick(16);
    each_condition(action.precondition, [&](const Condition& condition) {
      if (condition.kind != Condition::kCompare) return;
      cover_sides(condition.sides[0], condition.sides[1]);
      cover_sides(condition.sides[1], condition.sides[0]);
    });
    each_effect(action.effect, [&](const Effect& effect) {
      for (const Update& update : effect.updates) {
        if (update.kind == Update::kAssign) cover(update.function.symbol, update.amount);
      }
    });
  }
  std::replace(scales.begin(), scales.end(), 0.0, 1.0);
  return scales;
}

}  // namespace sofai
