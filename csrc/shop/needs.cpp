#include "shop/needs.h"

namespace sofai::shop {

NeedIndex::NeedIndex(const TimedTask& task, const Structure& structure, Deadline& deadline)
    : task(task), structure(structure), deadline_(deadline), needs_(deadline), changes_(deadline) {
  const GroundTask& ground = task.ground;
  std::vector<Need> row;
  const auto add = [&](Span<FactId> facts, Moment moment) {
    for (const FactId fact : facts) flatten({fact, true, moment}, row);
  };
  for (const TimedStepId id : task.steps.ids()) {
    const TimedStep& step = task.steps[id];
    add(ground.preconditions[step.start], Moment::kStart);
    add(task.invariants[id], Moment::kOverAll);
    if (step.is_durative()) add(ground.preconditions[step.end], Moment::kEnd);
    // No other step can free a lock that this one holds.
    const auto is_own_lock = [&](const Need& need) {
      if (need.moment == Moment::kStart || !is_about_lock(need)) return false;
      const FactId literal = need.truth ? need.fact : ground.facts[need.fact].negation;
      return literal != kNone && is_met_by_start(task, id, literal);
    };
    row.erase(std::remove_if(row.begin(), row.end(), is_own_lock), row.end());
    needs_.push_back(row);
    row.clear();
  }
  add(task.itemised_goal, Moment::kEnd);
  needs_.push_back(row);

  changes_.group(2 * task.atom_count(), deadline, [&](auto put) {
    for (const TimedStepId step : task.steps.ids()) {
      each_effect(step, [&](EffectId effect, Moment moment) {
        const Change change{step, moment == Moment::kStart, !ground.conditions[effect].empty()};
        for (const FactId atom : ground.adds[effect]) put(2 * atom + 1, change);
        for (const FactId atom : ground.deletes[effect]) put(2 * atom, change);
      });
    }
  });
}

void NeedIndex::flatten(const Need& need, std::vector<Need>& parts) const {
  deadline_.tick(4);
  const Fact& fact = task.ground.facts[need.fact];
  if (fact.is_negation()) return flatten({fact.negated(), !need.truth, need.moment}, parts);
  const Span<std::uint32_t> axioms = task.axioms[need.fact];
  const auto has_one_part = [&](std::uint32_t axiom) {
    return task.ground.bodies[axiom].size() == 1;
  };
  const bool is_conjunction =
      need.truth ? axioms.size() == 1 : std::all_of(axioms.begin(), axioms.end(), has_one_part);
  if (fact.kind != Fact::kDerived || !is_conjunction) return parts.push_back(need);
  for (const std::uint32_t axiom : axioms) {
    for (const FactId part : task.ground.bodies[axiom])
      flatten({part, need.truth, need.moment}, parts);
  }
}

bool NeedIndex::depends_on_steps(const Need& need) const {
  const Span<ItemId> items = task.items_read[need.fact];
  return std::any_of(items.begin(), items.end(),
                     [&](ItemId item) { return task.is_changed_by_steps[item]; });
}

bool NeedIndex::depends_on_time(const Need& need) const {
  const Span<ItemId> items = task.items_read[need.fact];
  return std::any_of(items.begin(), items.end(), [&](ItemId item) { return task.is_timed(item); });
}

std::vector<Need> NeedIndex::lasting_changes_of(TimedStepId step) const {
  std::vector<Need> lasting;
  for (const bool truth : {true, false}) {
    each_effect(step, [&](EffectId effect, Moment moment) {
      deadline_.tick(4);
      for (const FactId atom : (truth ? task.ground.adds : task.ground.deletes)[effect]) {
        if (changes(atom, !truth).empty()) lasting.push_back({atom, truth, moment});
      }
    });
  }
  return lasting;
}

std::vector<Need> NeedIndex::literals_of(const Need& need) const {
  if (need.fact < task.atom_count()) return {need};
  if (!need.truth) return {};
  std::vector<Need> literals;
  for (const std::uint32_t axiom : task.axioms[need.fact]) {
    const std::size_t before = literals.size();
    for (const FactId part : task.ground.bodies[axiom])
      flatten({part, true, need.moment}, literals);
    if (literals.size() != before + 1 || literals.back().fact >= task.atom_count()) return {};
  }
  return literals;
}

}  // namespace sofai::shop
