#include "handover/costs.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "sim/linear_sum.h"

namespace sofai {
namespace {

// Costs may have six decimal places. Any more would leave no room for their sum in 32 bits.
constexpr double kFinestScale = 1e6;
constexpr double kLargestExactWhole = 0x1p53;
// Far above the rounding error of a few operations on doubles, and far below a decimal place.
constexpr double kRoundingError = 1e-13;

// Thrown within this file, with the reason why a metric has no fixed costs.
struct Obstacle {
  const char* reason;
};

LinearSum required(std::optional<LinearSum> sum) {
  if (!sum)
    throw Obstacle{"it does not take a cost or a metric that multiplies or divides functions"};
  return std::move(*sum);
}

double weight_in(const LinearSum& metric, SymbolId counter) {
  double weight = 0;
  for (const LinearSum::Term term : metric.terms) {
    if (term.function->symbol == counter) weight += term.factor;
  }
  return weight;
}

StepCost cost_of(const Action& action, const LinearSum& metric) {
  LinearSum cost;
  cost.constant = metric.per_step;
  each_effect(action.effect, [&](const Effect& effect) {
    for (const Update& update : effect.updates) {
      const double weight = weight_in(metric, update.function.symbol);
      if (weight == 0) continue;
      if (&effect != &action.effect) throw Obstacle{"it does not take a cost under when or forall"};
      const LinearSum amount = required(linear_sum(update.amount));
      cost.add(amount, update.kind == Update::kIncrease ? weight : -weight);
    }
  });
  if (cost.terms.size() > 1)
    throw Obstacle{"it does not take a cost that adds up several functions"};
  if (cost.terms.empty()) return {cost.constant};
  return {cost.constant, cost.terms[0].factor, cost.terms[0].function};
}

std::vector<double> all_amounts(const Task& task, const std::vector<StepCost>& costs,
                                Deadline& deadline) {
  std::vector<double> amounts;
  for (const StepCost& cost : costs) {
    if (!cost.function) {
      amounts.push_back(cost.constant);
      continue;
    }
    for (const Value& value : values_of(task, cost.function->symbol)) {
      deadline.tick();
      amounts.push_back(cost.for_value(value.second));
    }
  }
  return amounts;
}

double greatest_common_divisor(const std::vector<double>& amounts, Deadline& deadline) {
  for (double scale = 1; scale <= kFinestScale; scale *= 10) {
    const auto is_whole = [&](double amount) {
      const double scaled = scale * amount;
      const double error = std::abs(scaled - std::round(scaled));
      return scaled < kLargestExactWhole && error <= kRoundingError * scaled;
    };
    deadline.tick(amounts.size());
    if (!std::all_of(amounts.begin(), amounts.end(), is_whole)) continue;
    long long divisor = 0;
    for (const double amount : amounts) divisor = std::gcd(divisor, std::llround(scale * amount));
    return divisor == 0 ? 1 : divisor / scale;
  }
  throw Obstacle{
      "its costs are whole numbers, and these have too many digits to be scaled to such"};
}

Costs fixed_costs(const Task& task, Deadline& deadline) {
  Costs costs;
  const LinearSum metric = required(linear_metric(task));
  for (const Action& action : task.actions) {
    deadline.tick(16);
    costs.by_action.push_back(cost_of(action, metric));
  }
  const std::vector<double> amounts = all_amounts(task, costs.by_action, deadline);
  if (std::any_of(amounts.begin(), amounts.end(), [](double amount) { return amount < 0; })) {
    throw Obstacle{task.metric->minimize ? "it does not take negative costs"
                                         : "it cannot maximise"};
  }
  costs.unit = greatest_common_divisor(amounts, deadline);
  for (const double amount : amounts) costs.largest = std::max(costs.largest, costs.whole(amount));
  return costs;
}

// A division by zero makes a step fail, which would matter to more than the metric.
bool may_divide_by_zero(const Expression& amount) {
  bool may = false;
  each_expression(amount, [&](const Expression& inner) {
    if (inner.kind != Expression::kDivide) return;
    may |= inner.operands[1].kind != Expression::kNumber || inner.operands[1].number == 0;
  });
  return may;
}

}  // namespace

bool has_only_counters(const Task& task) {
  bool only = true;
  each_condition_list(task, [&](const std::vector<Condition>& conditions) {
    each_condition(conditions,
                   [&](const Condition& each) { only &= each.kind != Condition::kCompare; });
  });
  for (const Action& action : task.actions) {
    each_effect(action.effect, [&](const Effect& effect) {
      for (const Update& update : effect.updates) {
        only &= task.symbols[update.function.symbol].is_tally;
        only &= update.kind == Update::kIncrease || update.kind == Update::kDecrease;
        only &= !may_divide_by_zero(update.amount);
      }
    });
  }
  return only;
}

double Costs::whole(double cost) const { return std::round(cost / unit) + 0.0; }  // never -0

Costs find_costs(const Task& task, Deadline& deadline) {
  if (!task.metric) return {};
  try {
    return fixed_costs(task, deadline);
  } catch (const Obstacle& obstacle) {
    Costs costs;
    costs.obstacle = obstacle.reason;
    return costs;
  }
}

Span<Value> values_of(const Task& task, SymbolId function) {
  const auto first_from = [&](Atom atom) {
    const auto is_before = [&](const Value& value) { return value.first < atom; };
    const Value* const all = task.static_values.data();
    return std::partition_point(all, all + task.static_values.size(), is_before);
  };
  const Value* const first = first_from(task.symbols[function].base);
  return {first, static_cast<std::size_t>(first_from(task.symbols[function].end()) - first)};
}

}  // namespace sofai
