// The comparisons whose truth can change while time passes, and conditions judged with them taken
// otherwise than the World does.
#pragma once

#include "sim/world.h"

namespace sofai {

// How far a comparison that allows equality may miss at a step or in the goal, if it reads a
// continuously changing value. A plan's times have few digits, so it cannot do better. As in VAL.
constexpr double kContinuousSlack = 1e-4;

// Whether a comparison holds if its first side is below (-1), at (0) or above (1) its second.
inline bool holds_with_sign(const Condition& comparison, int sign) {
  // In the order of Condition::Relation.
  const bool truths[] = {sign < 0, sign <= 0, sign == 0, sign >= 0, sign > 0};
  return truths[comparison.relation] != comparison.negated;
}

// It belongs to one thread.
class Comparisons {
 public:
  using Visit = std::function<void(const Condition& comparison, const Binding& binding)>;

  // `is_continuous` is by symbol.
  Comparisons(const Task& task, World& world, const std::vector<bool>& is_continuous);

  void set_deadline(Deadline& deadline) { deadline_ = &deadline; }

  // Whether the passing of time alone can change its truth.
  bool varies(const Condition& condition) const;

  // Visits the comparisons that vary in a condition, and in the rules for its derived atoms.
  void each(const Condition& condition, Binding& binding, const Visit& visit);

  // `judge` decides the comparisons that vary, except those in the rules for derived atoms.
  template <class Judge>
  bool holds(const Condition& condition, Binding& binding, const Judge& judge) {
    if (!varies(condition) || condition.kind == Condition::kAtom) {
      return world_.holds(condition, binding);
    }
    if (condition.kind == Condition::kCompare) return judge(condition);
    const bool all = has_conjuncts(condition);
    const auto test = [&](const Condition& part) { return holds(part, binding, judge) == all; };
    return all == scan(task_, *deadline_, condition.variables, condition.parts, binding, test,
                       [] { return true; });
  }

  bool holds_nearly(const Condition& condition, Binding& binding, double slack = kContinuousSlack);

 private:
  static bool has_conjuncts(const Condition& compound) {
    return compound.kind == Condition::kAnd || compound.kind == Condition::kExists;
  }
  bool varies(const Expression& expression) const;
  void each_outside_rules(const Condition& condition, Binding& binding, const Visit& visit);

  const Task& task_;
  World& world_;
  Deadline* deadline_ = nullptr;
  std::vector<bool> is_varying_;  // by symbol, with the derived predicates
  FlatMap<char> is_followed_;     // by derived atom
  std::vector<std::pair<SymbolId, Atom>> to_follow_;
};

}  // namespace sofai
