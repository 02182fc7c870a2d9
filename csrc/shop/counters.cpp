#include "shop/counters.h"

namespace sofai::shop {
namespace {

// A strict bound is this much further, and levels that differ by less than a tenth of it are equal.
constexpr double kStrictStep = 1e-6, kSameLevel = kStrictStep / 10;

}  // namespace

Counters::Counters(const NeedIndex& needs, Deadline& deadline)
    : needs_(needs),
      task_(needs.task),
      deadline_(deadline),
      counters_(task_.numbers().initial_values.size()) {
  for (const TimedStepId step : task_.steps.ids()) note_directions(step);
  const auto note_waits = [&](Span<Need> own) {
    for (const Need& need : own) {
      const std::optional<Bound> bound = bound_of(need);
      if (bound && bound->is_lower) counters_[bound->variable].is_awaited = true;
    }
  };
  for (const TimedStepId step : task_.steps.ids()) note_waits(needs.of(step));
  note_waits(needs.of_goal());
  for (const TimedStepId step : task_.steps.ids()) add_advances(step);
}

void Counters::note_directions(TimedStepId step) {
  needs_.each_effect(step, [&](EffectId effect, Moment) {
    deadline_.tick(2);
    for (const GroundUpdate& update : task_.ground.updates[effect]) {
      Counter& counter = counters_[update.variable];
      const double first = task_.numbers().initial_values[update.variable];
      const double change = updated(update.kind, first, update.amount.constant) - first;
      counter.is_possible &=
          (is_additive(update.kind) || update.kind == Update::kAssign) &&
          update.amount.is_constant() && task_.ground.conditions[effect].empty() &&
          !task_.is_timed(task_.item_of(update.variable)) && change * counter.direction >= 0;
      if (change != 0) counter.direction = change > 0 ? 1 : -1;
    }
  });
}

std::optional<Counters::Bound> Counters::bound_of(const Need& need) const {
  deadline_.tick();
  const Fact& fact = task_.ground.facts[need.fact];
  const Span<ItemId> items = task_.items_read[need.fact];
  if (fact.kind != Fact::kComparison || items.size() != 1) return std::nullopt;
  const VariableId variable(items[0] - task_.atom_count());
  const Counter& counter = counters_[variable];
  if (!counter.is_possible || counter.direction == 0) return std::nullopt;
  deadline_.tick(32);
  const Comparison& comparison = task_.numbers().comparisons[fact.comparison()];
  const LinearForm form = LinearForm::of(task_.numbers(), comparison);
  if (!form.is_linear() || form.summands.size() != 1) return std::nullopt;
  const double weight = form.summands[0].weight;
  const double value = -form.constant / weight - task_.numbers().initial_values[variable];
  const bool is_lower = (weight * counter.direction > 0) == need.truth;
  const double margin = comparison.is_strict == need.truth ? kStrictStep : 0;
  return Bound{variable, counter.direction * value + (is_lower ? margin : -margin), is_lower};
}

void Counters::add_advances(TimedStepId step) {
  needs_.each_effect(step, [&](EffectId effect, Moment moment) {
    deadline_.tick(2);
    for (const GroundUpdate& update : task_.ground.updates[effect]) {
      const Counter& counter = counters_[update.variable];
      if (counter.is_possible && counter.is_awaited) add_advance(step, update, moment);
    }
  });
}

// Steps are ways to make one advance if they are pinned to one level, or make one lasting change.
void Counters::add_advance(TimedStepId step, const GroundUpdate& update, Moment moment) {
  Counter& counter = counters_[update.variable];
  double from = 0, most = Deadline::kNever;
  for (const Need& need : needs_.of(step)) {
    const std::optional<Bound> bound = need.moment <= moment ? bound_of(need) : std::nullopt;
    if (!bound || bound->variable != update.variable) continue;
    if (bound->is_lower) from = std::max(from, bound->level);
    if (!bound->is_lower) most = std::min(most, bound->level);
  }
  const bool is_pinned = most < from + kSameLevel;
  const double before = task_.numbers().initial_values[update.variable] + counter.direction * from;
  const double amount =
      counter.direction * (updated(update.kind, before, update.amount.constant) - before);
  if (amount == 0 && is_additive(update.kind)) return;
  const std::vector<Need> lasting = needs_.lasting_changes_of(step);
  counter.is_possible &=
      amount > 0 && (is_pinned || (is_additive(update.kind) && !lasting.empty()));
  if (!counter.is_possible) return;

  std::uint32_t& place = counter.places[is_pinned ? bits_of(from + 1) : lasting[0].key()];
  if (place == 0) {
    counter.advances.push_back({{}, from, is_pinned, amount});
    place = counter.advances.size();
  }
  Advance& advance = counter.advances[place - 1];
  std::vector<TimedStepId>& steps = advance.achievers.steps;
  counter.is_possible =
      advance.amount == amount && advance.from == from && (steps.empty() || steps.back() != step);
  steps.push_back(step);
  advance.achievers.are_at_start &= moment == Moment::kStart && task_.steps[step].is_durative();
}

// Only the advances that do not themselves wait for the level can lead to it.
std::optional<std::vector<Achievers>> Counters::predecessors_for(
    const Need& need, Span<TimedStepId> own_steps) const {
  const std::optional<Bound> bound = bound_of(need);
  if (!bound || !counters_[bound->variable].is_awaited) return std::nullopt;
  std::vector<Achievers> predecessors;
  double total = 0, smallest = Deadline::kNever;
  for (const Advance& advance : counters_[bound->variable].advances) {
    deadline_.tick(4);
    if (advance.from > bound->level + (bound->is_lower ? -kSameLevel : kSameLevel)) continue;
    const std::vector<TimedStepId>& steps = advance.achievers.steps;
    if (!own_steps.empty() && std::binary_search(steps.begin(), steps.end(), own_steps[0]))
      continue;
    total += advance.amount;
    smallest = std::min(smallest, advance.amount);
    // One that is pinned to a lower level comes before another anyway.
    const bool is_last = advance.from + advance.amount > bound->level - kSameLevel;
    if (bound->is_lower && (is_last || !advance.is_pinned))
      predecessors.push_back(advance.achievers);
  }
  if (!bound->is_lower) {
    if (total > bound->level + kSameLevel) return std::nullopt;
  } else if (total < bound->level - kSameLevel || total - smallest > bound->level - kSameLevel) {
    return std::nullopt;
  }
  return predecessors;
}

}  // namespace sofai::shop
