#include "temporal/plan_durations.h"

#include "pddl/patterns.h"

namespace sofai {
namespace {

// After this much work on one plan, a duration is found only to within a part of itself.
constexpr std::int64_t kWorkForExactness = 1'000'000;
constexpr double kRoughPrecision = 0.05;

}  // namespace

PlanDurations::PlanDurations(const Task& task, Deadline& deadline)
    : task_(task), deadline_(deadline), world_(task, deadline), trial_(task, deadline) {
  world_.reset();
  for (const Action& action : task.actions) {
    durations_.push_back(planned_duration(task, action, OpenDurations::kVeryLong));
    vary_ |= durations_.back().are_upper;
    for (const Expression& bound : durations_.back().bounds) {
      each_pattern_of_expression(bound, [&](const Pattern& function) {
        vary_ |= function.source == Source::kFluentValue;
      });
    }
  }
}

std::vector<double> PlanDurations::of(const Plan& plan) {
  if (!std::exchange(is_in_initial_state_, !vary_)) world_.reset();
  const std::int64_t end_of_exactness = deadline_.ticks() + kWorkForExactness;
  std::vector<double> durations;
  Binding binding{};
  for (std::size_t index = 0; index < plan.size(); ++index) {
    deadline_.tick(8);
    const Action& action = plan.bind(task_, index, binding);
    double duration = planned(world_, plan.action(index), binding);
    if (durations_[plan.action(index)].are_upper && duration > 0) {
      const double precision = deadline_.ticks() < end_of_exactness ? 0 : kRoughPrecision;
      duration = needed(plan, index, duration, precision);
    }
    durations.push_back(duration);
    if (vary_) take(world_, action, binding, duration, /*checks=*/false);
  }
  return durations;
}

double PlanDurations::at_first(ActionId action, const Binding& binding) {
  if (!std::exchange(is_in_initial_state_, true)) world_.reset();
  return planned(world_, action, binding);
}

double PlanDurations::planned(const World& world, ActionId action, const Binding& binding) const {
  const PlannedDuration& duration = durations_[action];
  double exact = world.value(duration.bounds[0], binding);
  for (std::size_t index = 1; index < duration.bounds.size(); ++index) {
    const double bound = world.value(duration.bounds[index], binding);
    exact = duration.are_upper ? std::min(exact, bound) : std::max(exact, bound);
  }
  return on_grid_if_near(exact);
}

// Bisection, with the later steps at their longest. `world_` is in the state before the step.
double PlanDurations::needed(const Plan& plan, std::size_t index, double longest,
                             double precision) {
  const Outcome given = outcome(plan, index, longest, kNone);
  const bool is_endless = longest >= kVeryLong;
  const auto is_enough = [&](double duration) {
    const Outcome other = outcome(plan, index, duration, given.faults);
    return other.faults <= given.faults && (is_endless || !is_cheaper(given.cost, other.cost));
  };
  Binding binding{};
  plan.bind(task_, index, binding);
  double too_short = kSeparation;
  for (const Expression& bound : durations_[plan.action(index)].lower_bounds) {
    too_short = std::max(too_short, on_grid_if_near(world_.value(bound, binding)));
  }
  if (too_short >= longest) return longest;
  if (is_enough(too_short)) return too_short;
  double enough = longest;
  while (enough - too_short > std::max(1.5 * kTimeGrid, precision * enough)) {
    const double middle = up_to_grid((too_short + enough - kTimeGrid) / 2);
    (is_enough(middle) ? enough : too_short) = middle;
  }
  return enough;
}

// The steps are taken one after another. It stops early with more than `most_faults`.
PlanDurations::Outcome PlanDurations::outcome(const Plan& plan, std::size_t first, double duration,
                                              std::size_t most_faults) {
  deadline_.tick(64 + task_.initial.facts.size() / 4 + task_.initial.values.size());
  trial_ = world_;
  trial_.makespan = 0;
  Outcome result;
  Binding binding{};
  for (std::size_t index = first; index < plan.size(); ++index) {
    const Action& action = plan.bind(task_, index, binding);
    if (index > first) duration = planned(trial_, plan.action(index), binding);
    result.faults += take(trial_, action, binding, duration, /*checks=*/true);
    if (result.faults > most_faults) return result;
    trial_.makespan += duration;
  }
  result.faults += task_.goals.size() - trial_.satisfied_goals();
  const bool is_maximised = task_.metric && !task_.metric->minimize;
  result.cost = is_maximised ? -trial_.plan_value() : trial_.plan_value();
  return result;
}

// The effects happen in any case. If it `checks`, it returns the number of conditions that fail.
std::size_t PlanDurations::take(World& world, const Action& action, Binding& binding,
                                double duration, bool checks) {
  world.duration = duration;
  std::size_t faults = 0;
  const auto holds = [&](const Condition& part) { return world.holds(part, binding); };
  for (const Moment moment : {Moment::kStart, Moment::kEnd}) {
    deadline_.tick(24 + 4 * action.precondition.size());
    for (const Condition& condition : action.precondition) {
      const bool is_due = (condition.moment == Moment::kStart) == (moment == Moment::kStart);
      faults += checks && is_due && !holds(condition);
    }
    world.begin(change_);
    for (const Effect& effect : timed_effects(action)) {
      if (effect.moment != moment) continue;
      scan(task_, deadline_, effect.variables, effect.conditions, binding, holds, [&] {
        world.collect(effect, binding, change_);
        return false;
      });
    }
    if (world.resolve(change_)) world.commit(change_);
  }
  return faults;
}

}  // namespace sofai
