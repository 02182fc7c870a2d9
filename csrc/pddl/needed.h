// Whether each step of an action needs a condition. One that takes no time needs no `over all`.
#pragma once

#include <algorithm>

#include "pddl/task.h"

namespace sofai {

// Whether it is above 0 for all arguments and in all states, as far as its form tells.
inline bool is_surely_positive(const Task& task, const Expression& expression) {
  const auto is_positive = [&](const Expression& part) { return is_surely_positive(task, part); };
  const std::vector<Expression>& parts = expression.operands;
  switch (expression.kind) {
    case Expression::kNumber:
      return expression.number > 0;
    case Expression::kFunction: {
      const Symbol& function = task.symbols[expression.function.symbol];
      const auto refutes = [&](const Value& value) {
        return value.second <= 0 && function.base <= value.first && value.first < function.end();
      };
      return function.source == Source::kStaticValue &&
             std::none_of(task.static_values.begin(), task.static_values.end(), refutes);
    }
    case Expression::kAdd:
    case Expression::kMultiply:
    case Expression::kDivide:
      return std::all_of(parts.begin(), parts.end(), is_positive);
    default:
      return false;
  }
}

inline bool surely_takes_time(const Task& task, const Action& action) {
  const auto is_positive_lower_bound = [&](const Condition& condition) {
    return is_duration_constraint(condition) && condition.relation >= Condition::kEqual &&
           is_surely_positive(task, condition.sides[1]);
  };
  const std::vector<Condition>& all = action.precondition;
  return std::any_of(all.begin(), all.end(), is_positive_lower_bound);
}

// Picks the conditions that each step of one action needs.
class IsNeeded {
 public:
  IsNeeded() = default;  // all are, as in a goal
  IsNeeded(const Task& task, const Action& action)
      : needs_invariants_(!action.is_durative || surely_takes_time(task, action)) {}

  bool operator()(const Condition& condition) const {
    return needs_invariants_ || condition.moment != Moment::kOverAll;
  }

 private:
  bool needs_invariants_ = true;
};

}  // namespace sofai
