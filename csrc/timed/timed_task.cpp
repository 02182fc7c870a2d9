#include "timed/timed_task.h"

namespace sofai {

TimedTask::TimedTask(const Task& lifted, Deadline& deadline)
    : lifted(lifted),
      ground(deadline),
      steps(deadline),
      invariants(deadline),
      bounds(deadline),
      axioms(deadline),
      items_read(deadline),
      timed_changes(deadline),
      is_changed_by_steps(deadline) {
  ground.numbers = std::make_unique<Numbers>(deadline);
}

bool TimedTask::holds_compound(FactId id, const GroundState& state) const {
  const Fact& fact = ground.facts[id];
  if (fact.is_negation()) return !holds(fact.negated(), state);
  if (fact.kind == Fact::kComparison) {
    return numbers().holds(numbers().comparisons[fact.comparison()], state.values);
  }
  for (const std::uint32_t axiom : axioms[id]) {
    if (holds(ground.bodies[axiom], state)) return true;
  }
  return false;
}

DurationRange TimedTask::duration_range(TimedStepId step, const Values& values) const {
  DurationRange range;
  if (!steps[step].is_durative()) range.longest = 0;
  for (const DurationBound& bound : bounds[step]) {
    const double amount = numbers().value(bound.amount, values);
    if (std::isnan(amount)) return {1, 0};
    const double margin = bound.is_strict ? kTimeGrid : 0;
    if (bound.is_lower) range.shortest = std::max(range.shortest, amount + margin);
    if (bound.is_upper) range.longest = std::min(range.longest, amount - margin);
  }
  return range;
}

double TimedTask::least_duration(TimedStepId step) const {
  double least = 0;
  for (const DurationBound& bound : bounds[step]) {
    if (bound.is_lower && bound.amount.is_constant())
      least = std::max(least, bound.amount.constant);
  }
  return least;
}

double TimedTask::cost(Values& values, double makespan) const {
  values[makespan_variable] = makespan;
  return numbers().metric_sign * numbers().value(numbers().metric, values);
}

void TimedTask::add_to(Plan& plan, TimedStepId step) const {
  plan.add(ground.steps[steps[step].start]);
}

}  // namespace sofai
