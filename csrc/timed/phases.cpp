#include "timed/phases.h"

#include "pddl/patterns.h"
#include "temporal/durations.h"
#include "temporal/regression.h"

namespace sofai {
namespace {

constexpr std::size_t kMostCases = 32;

std::vector<Condition>& conditions_at(Phases& phases, Moment moment) {
  return phases.conditions[static_cast<int>(moment)];
}

bool is_fixed(const Condition& condition) {
  bool is_fixed = true;
  each_pattern_of_condition(condition, [&](const Pattern& pattern) {
    is_fixed &= pattern.source == Source::kStatic || pattern.source == Source::kStaticValue;
  });
  return is_fixed;
}

Phases with_conditions_of(const Action& action) {
  Phases phases;
  for (const Condition& condition : action.precondition) {
    const bool is_bound = is_duration_constraint(condition) && !condition.negated &&
                          !contains(condition.sides[1], Expression::kDuration) &&
                          (condition.moment == Moment::kStart || is_fixed(condition));
    if (is_bound) {
      phases.bounds.push_back(&condition);
    } else {
      conditions_at(phases, condition.moment).push_back(condition);
    }
  }
  return phases;
}

// Takes the conditions of an earlier moment that can change out of an effect.
std::vector<Condition> extract_guards(Effect& effect) {
  std::vector<Condition> guards, others;
  for (Condition& condition : effect.conditions) {
    const bool is_guard = condition.moment < effect.moment && !is_fixed(condition);
    (is_guard ? guards : others).push_back(std::move(condition));
  }
  effect.conditions = std::move(others);
  return guards;
}

}  // namespace

std::optional<ActionCases> cases_of(const Action& action) {
  ActionCases result{{with_conditions_of(action)}};
  for (Effect effect : timed_effects(action)) {
    const std::vector<Condition> guards = extract_guards(effect);
    if (!guards.empty() && !effect.variables.empty()) return std::nullopt;
    if (result.cases.size() * (1 + guards.size()) > kMostCases) return std::nullopt;
    std::vector<Phases> without_effect;
    for (Phases& phases : result.cases) {
      for (const Condition& guard : guards) {
        conditions_at(without_effect.emplace_back(phases), guard.moment).push_back(negation(guard));
        conditions_at(phases, guard.moment).push_back(guard);
      }
      (effect.moment == Moment::kEnd ? phases.end : phases.start).nested.push_back(effect);
    }
    result.cases.insert(result.cases.end(), without_effect.begin(), without_effect.end());
    each_condition(guards, [&](const Condition& part) {
      result.are_complete &= part.kind != Condition::kCompare && part.moment != Moment::kOverAll;
    });
  }
  return result;
}

}  // namespace sofai
