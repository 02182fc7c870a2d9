#include "shop/budgets.h"

namespace sofai::shop {

Budgets::Budgets(const NeedIndex& needs, Deadline& deadline)
    : needs_(needs), task_(needs.task), deadline_(deadline), budget_of_(task_.item_count(), kNone) {
  for (const TimedStepId step : task_.steps.ids()) {
    for (const Need& need : needs.of(step)) look_at_limit(need, step);
  }
  for (const Need& goal : needs.of_goal()) look_at_limit(goal, kNone);
}

// `step` is kNone for a goal.
void Budgets::look_at_limit(const Need& need, TimedStepId step) {
  deadline_.tick();
  if (!settle(need)) return;
  deadline_.tick(32);
  const Numbers& numbers = task_.numbers();
  const Comparison& comparison = numbers.comparisons[task_.ground.facts[need.fact].comparison()];
  const LinearForm form = LinearForm::of(numbers, comparison);
  const auto [variable, weight] = form.summands[0];
  constexpr double kStrictness = 1e-6;
  const double surplus =
      (need.truth ? 1 : -1) * (form.constant + weight * numbers.initial_values[variable]);
  const double room =
      surplus / std::abs(weight) - (comparison.is_strict == need.truth ? kStrictness : 0);
  if (std::isnan(room)) throw NotAShop();
  std::uint32_t& budget = budget_of_[task_.item_of(variable)];
  if (budget == kNone) {
    budget = sizes.size();
    sizes.push_back(Deadline::kNever);
  }
  const double size = step == kNone ? room : room + spent_from(need.moment, step, variable);
  sizes[budget] = std::min(sizes[budget], size);
}

// What a step spends at this moment and after it.
double Budgets::spent_from(Moment first, TimedStepId step, VariableId variable) const {
  double spent = 0;
  needs_.each_effect(step, [&](EffectId effect, Moment moment) {
    for (const GroundUpdate& update : task_.ground.updates[effect]) {
      if (moment >= first && update.variable == variable) spent += std::abs(update.amount.constant);
    }
  });
  return spent;
}

bool Budgets::settle(const Need& need) const {
  const Span<ItemId> items = task_.items_read[need.fact];
  return items.size() == 1 && needs_.structure.is_budget[items[0]];
}

std::vector<Spending> Budgets::spendings_of(TimedStepId step) const {
  std::vector<Spending> spendings;
  needs_.each_effect(step, [&](EffectId effect, Moment) {
    for (const GroundUpdate& update : task_.ground.updates[effect]) {
      const std::uint32_t budget = budget_of_[task_.item_of(update.variable)];
      if (budget != kNone) spendings.push_back({budget, std::abs(update.amount.constant)});
    }
  });
  return spendings;
}

}  // namespace sofai::shop
