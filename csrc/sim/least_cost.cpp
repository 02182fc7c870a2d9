#include "sim/least_cost.h"

#include <cmath>

#include "pddl/missing_values.h"
#include "pddl/patterns.h"
#include "sim/linear_sum.h"
#include "sim/trends.h"

namespace sofai {

std::optional<double> least_cost(const Task& task) {
  if (!task.metric) return task.time;
  const std::optional<LinearSum> metric = linear_metric(task);
  if (!metric || metric->per_step < 0) return std::nullopt;
  const Trends trends(task);
  std::vector<int> moves(task.symbols.size(), kSteady);
  each_schema(task, [&](const Action& action) {
    each_effect(action.effect, [&](const Effect& effect) {
      for (const Update& update : effect.updates)
        moves[update.function.symbol] |= trends.of(update);
    });
  });
  for (const TimedLiteral& literal : task.timed_literals)
    moves[pattern_of(literal).symbol] = kEitherWay;
  double cost = metric->constant + metric->per_step * task.time;
  for (const auto [factor, function] : metric->terms) {
    const bool counts_violations = task.symbols[function->symbol].role == Symbol::kViolations;
    const int move = counts_violations ? int{kRises} : moves[function->symbol];
    if (move & (factor > 0 ? kFalls : kRises)) return std::nullopt;
    cost += factor * initial_value(task, function->base);
  }
  return std::isnan(cost) ? std::nullopt : std::optional(cost);
}

}  // namespace sofai
