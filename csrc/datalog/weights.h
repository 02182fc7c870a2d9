// Whole numbers that stand for the costs of actions. Each step weighs 1 beside its cost, so that
// free steps count too.
#pragma once

#include "pddl/task.h"

namespace sofai::datalog {

class Weights {
 public:
  explicit Weights(const Task& task);

  // What an action adds to (total-cost), if that is a number or the value of one static function.
  const Expression* cost_of(const Action& action) const;
  std::uint32_t weight_of(double cost) const;

 private:
  const Task& task_;
  double unit_ = 0;  // the cost that weighs 1, or 0 if all steps cost the same
};

Span<Value> static_values_of(const Task& task, SymbolId function);

}  // namespace sofai::datalog
