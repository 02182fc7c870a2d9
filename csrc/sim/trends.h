// In which directions numbers and conditions can move.
#pragma once

#include "pddl/task.h"

namespace sofai {

// A set of directions. A condition rises when it becomes true.
enum Trend : std::uint8_t { kSteady = 0, kRises = 1, kFalls = 2, kEitherWay = 3 };

inline Trend reversed(Trend trend) {
  return trend == kRises ? kFalls : trend == kFalls ? kRises : trend;
}

// Where `inner` is the trend of something, and `outer` is how another thing follows its rise.
inline Trend composed(Trend outer, Trend inner) {
  if (outer == kSteady || inner == kSteady) return kSteady;
  return outer == kRises ? inner : outer == kFalls ? reversed(inner) : kEitherWay;
}

class Trends {
 public:
  explicit Trends(const Task& task);

  Trend of(const Update& update) const;

  // Calls visit(pattern, trend) on each atom and function in a condition, with how the condition
  // follows when that rises.
  template <class Visit>
  void each_part(const Condition& condition, const Visit& visit) const {
    const Trend sense = condition.negated ? kFalls : kRises;
    if (condition.kind == Condition::kAtom) visit(condition.atom, sense);
    for (const Condition& part : condition.parts) each_part(part, visit);
    if (condition.kind != Condition::kCompare) return;
    const Trend of_left = condition.relation == Condition::kEqual  ? kEitherWay
                          : condition.relation > Condition::kEqual ? sense
                                                                   : reversed(sense);
    each_function(condition.sides[0], of_left, visit);
    each_function(condition.sides[1], reversed(of_left), visit);
  }

 private:
  template <class Visit>
  void each_function(const Expression& expression, Trend trend, const Visit& visit) const {
    if (expression.kind == Expression::kFunction) visit(expression.function, trend);
    for (std::size_t index = 0; index < expression.operands.size(); ++index) {
      each_function(expression.operands[index], composed(trend, with_operand(expression, index)),
                    visit);
    }
  }

  Trend with_operand(const Expression& expression, std::size_t index) const;
  bool is_never_negative(const Expression& expression) const;

  std::vector<bool> is_never_negative_;  // by symbol
};

}  // namespace sofai
