#include "datalog/weights.h"

#include <cmath>

namespace sofai::datalog {
namespace {

// The mean cost weighs this much. No cost weighs more than the second number.
constexpr double kMeanWeight = 8, kMostWeight = 1000;

}  // namespace

Weights::Weights(const Task& task) : task_(task) {
  std::set<double> constants;
  std::set<std::uint32_t> functions;
  for (const Action& action : task.actions) {
    const Expression* cost = cost_of(action);
    if (cost && cost->kind == Expression::kFunction) {
      functions.insert(cost->function.symbol);
    } else {
      constants.insert(cost ? cost->number : 0);
    }
  }
  if (functions.empty() && constants.size() <= 1) return;
  double sum = 0, count = constants.size();
  for (const double cost : constants) sum += cost;
  for (const std::uint32_t function : functions) {
    const Span<Value> values = static_values_of(task, SymbolId(function));
    for (const Value& value : values) sum += value.second;
    count += values.size();
  }
  if (sum > 0) unit_ = sum / count / kMeanWeight;
}

const Expression* Weights::cost_of(const Action& action) const {
  if (!task_.total_cost) return nullptr;
  for (const Update& update : action.effect.updates) {
    if (update.function.base != *task_.total_cost || !update.function.terms.empty()) continue;
    const Expression& amount = update.amount;
    const bool is_table =
        amount.kind == Expression::kFunction && amount.function.source == Source::kStaticValue;
    if (is_table || amount.kind == Expression::kNumber) return &amount;
  }
  return nullptr;
}

std::uint32_t Weights::weight_of(double cost) const {
  return unit_ > 0 && cost > 0 ? std::lround(std::min(cost / unit_, kMostWeight)) : 0;
}

Span<Value> static_values_of(const Task& task, SymbolId function) {
  const auto first_from = [&](Atom atom) {
    const auto is_before = [&](const Value& value) { return value.first < atom; };
    return std::partition_point(task.static_values.begin(), task.static_values.end(), is_before) -
           task.static_values.begin();
  };
  const std::size_t first = first_from(task.symbols[function].base);
  return {task.static_values.data() + first, first_from(task.symbols[function].end()) - first};
}

}  // namespace sofai::datalog
