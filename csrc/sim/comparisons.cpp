#include "sim/comparisons.h"

namespace sofai {

Comparisons::Comparisons(const Task& task, World& world, const std::vector<bool>& is_continuous)
    : task_(task), world_(world), is_varying_(is_continuous) {
  const auto part_varies = [&](const Condition& part) { return varies(part); };
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const Rule& rule : task.rules) {
      if (is_varying_[rule.head.symbol]) continue;
      if (std::none_of(rule.body.begin(), rule.body.end(), part_varies)) continue;
      is_varying_[rule.head.symbol] = true;
      has_grown = true;
    }
  }
}

bool Comparisons::varies(const Expression& expression) const {
  if (expression.kind == Expression::kFunction) return is_varying_[expression.function.symbol];
  return std::any_of(expression.operands.begin(), expression.operands.end(),
                     [&](const Expression& operand) { return varies(operand); });
}

bool Comparisons::varies(const Condition& condition) const {
  if (condition.kind == Condition::kAtom) {
    return condition.atom.source == Source::kDerived && is_varying_[condition.atom.symbol];
  }
  if (condition.kind == Condition::kCompare) {
    return varies(condition.sides[0]) || varies(condition.sides[1]);
  }
  return std::any_of(condition.parts.begin(), condition.parts.end(),
                     [&](const Condition& part) { return varies(part); });
}

// A chain of derivations can be as long as the task is large, so it is followed without recursion.
void Comparisons::each(const Condition& condition, Binding& binding, const Visit& visit) {
  to_follow_.clear();
  is_followed_.clear();
  each_outside_rules(condition, binding, visit);
  for (std::size_t next = 0; next < to_follow_.size(); ++next) {
    const auto [symbol, atom] = to_follow_[next];
    Binding own{};
    for (const std::uint32_t index : task_.symbols[symbol].rules) {
      const Rule& rule = task_.rules[index];
      if (!bind_head(task_, rule, atom, own)) continue;
      for (const Condition& part : rule.body) each_outside_rules(part, own, visit);
    }
  }
}

// An instance of a compound is left out if a part that does not vary settles it.
void Comparisons::each_outside_rules(const Condition& condition, Binding& binding,
                                     const Visit& visit) {
  deadline_->tick(2);
  if (!varies(condition)) return;
  if (condition.kind == Condition::kCompare) return visit(condition, binding);
  if (condition.kind == Condition::kAtom) {
    const Atom atom = condition.atom.ground(binding);
    if (!std::exchange(is_followed_[atom], true)) {
      to_follow_.emplace_back(condition.atom.symbol, atom);
    }
    return;
  }
  const auto is_open = [&](const Condition& part) {
    return varies(part) || world_.holds(part, binding) == has_conjuncts(condition);
  };
  scan(task_, *deadline_, condition.variables, condition.parts, binding, is_open, [&] {
    for (const Condition& part : condition.parts) each_outside_rules(part, binding, visit);
    return false;
  });
}

bool Comparisons::holds_nearly(const Condition& condition, Binding& binding, double slack) {
  return holds(condition, binding, [&](const Condition& comparison) {
    if (world_.holds(comparison, binding)) return true;
    const double left = world_.value(comparison.sides[0], binding);
    const double right = world_.value(comparison.sides[1], binding);
    return std::abs(left - right) < slack && holds_with_sign(comparison, 0);
  });
}

}  // namespace sofai
