#pragma once

#include "sim/world.h"

namespace sofai {

// What a step adds to the cost of a plan. That is its change of the metric if the metric is linear,
// but never less than 0. Under any other metric, and without one, each step costs 1.
class StepCosts {
 public:
  explicit StepCosts(const Task& task);

  bool are_all_one() const { return !task_.total_cost && weights_.empty(); }
  // `change` is the step's effect in the state of `before`.
  double of(const World& before, const Change& change) const;

 private:
  const Task& task_;
  std::vector<Value> weights_;  // of the fluents in the metric
  double weight_of_length_ = 0;
};

}  // namespace sofai
