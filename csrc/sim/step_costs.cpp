#include "sim/step_costs.h"

#include "sim/linear_sum.h"

namespace sofai {

StepCosts::StepCosts(const Task& task) : task_(task) {
  if (task.total_cost || !task.metric) return;
  const std::optional<LinearSum> metric = linear_metric(task);
  if (!metric) return;
  weight_of_length_ = metric->per_step;
  for (const LinearSum::Term term : metric->terms) {
    if (term.function->source == Source::kFluentValue)
      weights_.emplace_back(term.function->base, term.factor);
  }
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

}  // namespace sofai
