#include "shop/budgets.h"

namespace sofai::shop {

Budgets::Budgets(const NeedIndex& needs, Deadline& deadline)
    : needs_(needs),
      task_(needs.task),
      deadline_(deadline),
      candidates_(task_.numbers().initial_values.size()) {
  for (const TimedStepId step : task_.steps.ids()) look_at_changes(step);
  for (const TimedStepId step : task_.steps.ids()) {
    for (const Need& need : needs.of(step)) look_at_limit(need, step);
  }
  for (const Need& goal : needs.of_goal()) look_at_limit(goal, kNone);
  for (Candidate& candidate : candidates_) {
    if (!candidate.is_possible || !std::isfinite(candidate.size)) continue;
    candidate.budget = sizes.size();
    sizes.push_back(candidate.size);
  }
}

void Budgets::look_at_changes(TimedStepId step) {
  needs_.each_effect(step, [&](EffectId effect, Moment) {
    deadline_.tick(2);
    for (const GroundUpdate& update : task_.ground.updates[effect]) {
      Candidate& candidate = candidates_[update.variable];
      const double change = updated(update.kind, 0, update.amount.constant);
      candidate.is_possible &= is_additive(update.kind) && update.amount.is_constant() &&
                               task_.ground.conditions[effect].empty() &&
                               change * candidate.direction >= 0;
      if (change != 0) candidate.direction = change > 0 ? 1 : -1;
    }
  });
}

// `step` is kNone for a goal.
void Budgets::look_at_limit(const Need& need, TimedStepId step) {
  deadline_.tick();
  const Fact& fact = task_.ground.facts[need.fact];
  const Span<ItemId> items = task_.items_read[need.fact];
  if (fact.kind != Fact::kComparison || items.size() != 1) {
    for (const ItemId item : items) {
      if (item >= task_.atom_count()) candidates_[item - task_.atom_count()].is_possible = false;
    }
    return;
  }
  const VariableId variable(items[0] - task_.atom_count());
  Candidate& candidate = candidates_[variable];
  if (!candidate.is_possible) return;
  deadline_.tick(32);
  const Comparison& comparison = task_.numbers().comparisons[fact.comparison()];
  const LinearForm form = LinearForm::of(task_.numbers(), comparison);
  const double sign = need.truth ? 1 : -1, weight = form.weight_of(variable);
  constexpr double kStrictness = 1e-6;
  const double surplus = sign * (form.constant + weight * task_.numbers().initial_values[variable]);
  const double room =
      surplus / std::abs(weight) - (comparison.is_strict == need.truth ? kStrictness : 0);
  candidate.is_possible = form.is_linear() && form.summands.size() == 1 &&
                          !task_.is_timed(items[0]) && sign * weight * candidate.direction < 0 &&
                          !std::isnan(room);
  const double size = step == kNone ? room : room + spent_from(need.moment, step, variable);
  candidate.size = std::min(candidate.size, size);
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
  return items.size() == 1 && items[0] >= task_.atom_count() &&
         candidates_[items[0] - task_.atom_count()].budget != kNone;
}

std::vector<Spending> Budgets::spendings_of(TimedStepId step) const {
  std::vector<Spending> spendings;
  needs_.each_effect(step, [&](EffectId effect, Moment) {
    for (const GroundUpdate& update : task_.ground.updates[effect]) {
      const std::uint32_t budget = candidates_[update.variable].budget;
      if (budget != kNone) spendings.push_back({budget, std::abs(update.amount.constant)});
    }
  });
  return spendings;
}

}  // namespace sofai::shop
