#include "temporal/scheduler.h"

#include "pddl/patterns.h"
#include "pddl/tolerance.h"

namespace sofai {
namespace {

constexpr double kGridSteps = 1 / kTimeGrid;
constexpr double kGridRounding = 1e-4;      // of a step of the grid
constexpr double kProductRounding = 1e-14;  // relative, as between 3 * 0.1 and 0.3

// The shortest step whose start and end are two happenings at VAL's default tolerance.
constexpr double kShortestApart = 0.0011;

bool end_interferes_with_start(const Footprint& step) {
  std::array<bool, Access::kKinds> at_start{};
  for (std::size_t index = 0; index < step.accesses.size(); ++index) {
    const Access& access = step.accesses[index];
    if (index > 0 && step.accesses[index - 1].item != access.item) at_start = {};
    if (access.kind == Access::kHold) continue;
    if (!access.is_at_end) {
      at_start[access.kind] = true;
    } else if (std::count(at_start.begin(), at_start.end(), true) > at_start[access.kind]) {
      return true;
    }
  }
  return false;
}

// A step of 0.001 that cannot happen all at once is drawn out, by less than any default tolerance.
double fit_for_val(double duration, const Footprint& step) {
  const bool is_just_short =
      duration < kShortestApart && kShortestApart - duration < kDefaultTolerance;
  return is_just_short && end_interferes_with_start(step) ? kShortestApart : duration;
}

double up_to_grid(double time) {
  return std::ceil(time * kGridSteps - kGridRounding) / kGridSteps + 0.0;
}

}  // namespace

Scheduler::Scheduler(const Task& task, Deadline& deadline)
    : footprints(task, deadline), task_(task), deadline_(deadline), world_(task, deadline) {
  world_.reset();
  for (const Action& action : task.actions) {
    durations_.push_back(planned_duration(task, action));
    for (const Expression& bound : durations_.back().bounds) {
      each_pattern_of_expression(bound, [&](const Pattern& function) {
        has_varying_durations_ |= function.source == Source::kFluentValue;
      });
    }
  }
}

std::vector<Timing> Scheduler::schedule(const Plan& plan) {
  Binding binding{};
  std::vector<Footprint> steps;
  bool keeps_all_apart = false;
  for (std::size_t index = 0; index < plan.size(); ++index) {
    steps.push_back(footprints.of(plan.bind(task_, index, binding), binding));
    keeps_all_apart |= steps.back().mentions_more;
  }
  if (!std::exchange(is_in_initial_state_, !has_varying_durations_)) world_.reset();
  taken_times_.clear();
  Timeline timeline(footprints);
  std::vector<Timing> timings;
  for (std::size_t index = 0; index < plan.size(); ++index) {
    deadline_.tick(16 + 2 * steps[index].accesses.size());
    const Action& action = plan.bind(task_, index, binding);
    const double duration = fit_for_val(duration_now(plan.action(index), binding), steps[index]);
    if (!(duration >= 0)) break;
    const double start = free_start(timeline, steps[index], duration);
    if (start == Timeline::kNever) break;
    timeline.place(steps[index], start, duration);
    timings.push_back({start, duration});
    if (keeps_all_apart) taken_times_.insert({start, start + duration});
    if (has_varying_durations_) take(action, binding, duration);
  }
  return timings;
}

double Scheduler::first_duration(ActionId action, const Binding& binding) {
  if (!std::exchange(is_in_initial_state_, true)) world_.reset();
  return duration_now(action, binding);
}

double Scheduler::duration_now(ActionId action, const Binding& binding) const {
  const auto& [bounds, are_upper] = durations_[action];
  double exact = world_.value(bounds[0], binding);
  for (std::size_t index = 1; index < bounds.size(); ++index) {
    const double bound = world_.value(bounds[index], binding);
    exact = are_upper ? std::min(exact, bound) : std::max(exact, bound);
  }
  const double nearest = std::round(exact * kGridSteps) / kGridSteps;
  const bool is_on_grid = std::abs(nearest - exact) <= kProductRounding * exact;
  return is_on_grid ? nearest : exact;
}

// Only the values that durations read matter here, and no condition is checked.
void Scheduler::take(const Action& action, Binding& binding, double duration) {
  world_.duration = duration;
  const auto holds = [&](const Condition& part) { return world_.holds(part, binding); };
  for (const Moment moment : {Moment::kStart, Moment::kEnd}) {
    world_.begin(change_);
    for (const Effect& effect : timed_effects(action)) {
      if (effect.moment != moment) continue;
      scan(task_, deadline_, effect.variables, effect.conditions, binding, holds, [&] {
        world_.collect(effect, binding, change_);
        return false;
      });
    }
    if (world_.resolve(change_)) world_.commit(change_);
  }
}

// The earliest start on the grid.
double Scheduler::free_start(const Timeline& timeline, const Footprint& step,
                             double duration) const {
  double start = 0;
  while (true) {
    deadline_.tick(8);
    const double earliest = timeline.earliest(step, duration, start);
    if (earliest == Timeline::kNever) return earliest;
    if (up_to_grid(earliest) > start) {
      start = up_to_grid(earliest);
    } else if (is_taken(start) || is_taken(start + duration)) {
      start = up_to_grid(start + kSeparation);
    } else {
      return start;
    }
  }
}

bool Scheduler::is_taken(double time) const {
  const double margin = kSeparation - kGridRounding * kTimeGrid;
  const auto next = taken_times_.lower_bound(time - margin);
  return next != taken_times_.end() && *next < time + margin;
}

}  // namespace sofai
