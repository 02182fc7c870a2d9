#include "validate/validator.h"

namespace sofai {

Verdict Validator::check(std::string_view text, Deadline& deadline, double tolerance) {
  reader.open(text);
  const bool is_timed = task.is_temporal || (reader.read_on(deadline) && reader.plan().size() > 1 &&
                                             reader.has_simultaneous_steps(tolerance));
  return is_timed ? check_timed(deadline, tolerance) : take_in_order(deadline);
}

Verdict Validator::check_part(std::string_view text, RunScope scope, Deadline& deadline) {
  reader.open(text);
  return check_timed(deadline, kDefaultTolerance, scope);
}

Verdict Validator::check_in_order(std::string_view text, Deadline& deadline) {
  reader.open(text);
  return take_in_order(deadline);
}

// Reading and applying take turns, so nothing after a failing step is read.
Verdict Validator::take_in_order(Deadline& deadline) {
  fault.reset();
  world.set_deadline(deadline);
  world.reset();
  const Plan& plan = reader.plan();
  std::size_t applied = 0;
  while (applied < plan.size() || reader.read_on(deadline)) {
    if (!world.take(plan.bind(task, applied, binding), binding, change)) break;
    ++applied;
  }
  return conclude(applied, applied == plan.size() && !reader.flaw());
}

Verdict Validator::check(const Plan& plan, Deadline& deadline) {
  world.set_deadline(deadline);
  world.reset();
  std::size_t applied = 0;
  while (applied < plan.size()) {
    if (!world.take(plan.bind(task, applied, binding), binding, change)) break;
    ++applied;
  }
  return conclude(applied, applied == plan.size());
}

Verdict Validator::check(const Plan& plan, Span<Timing> times, Deadline& deadline,
                         Tolerance tolerance, RunScope scope) {
  fault = run.execute(plan, times, tolerance, deadline, scope);
  if (fault && fault->step < times.size()) return conclude(fault->step, false);
  Verdict verdict = conclude(times.size(), true);
  if (fault) {  // it lies with the timed literals or a running step, so the plan gets nowhere
    verdict.valid = false;
    verdict.correctness = 0;
  }
  return verdict;
}

// In a temporal task, a step that cannot be read is the fault, since it may be what the others
// lack.
Verdict Validator::check_timed(Deadline& deadline, double tolerance, RunScope scope) {
  while (reader.read_on(deadline)) continue;
  const Plan& plan = reader.plan();
  timings.clear();
  for (std::size_t step = 0; step < plan.size(); ++step) {
    Timing timing = reader.timing_of(step);
    if (!task.actions[plan.action(step)].is_durative) timing.duration = 0;
    if (!std::isfinite(timing.end())) break;
    timings.push_back(timing);
  }
  const Verdict verdict = check(plan, timings, deadline, tolerance, scope);
  if (timings.size() == plan.size() && !reader.flaw()) return verdict;
  if (fault && !task.is_temporal) return verdict;
  fault.reset();
  return conclude(timings.size(), false);
}

inline Verdict Validator::conclude(std::size_t applied, bool all_applied) {
  const std::size_t goals = task.goals.size();
  const std::size_t satisfied = world.satisfied_goals();
  Verdict verdict;
  verdict.valid = all_applied && satisfied == goals;
  verdict.applied = applied;
  verdict.failed_step = all_applied ? 0 : applied + 1;
  verdict.correctness = goals == 0 ? 1.0 : static_cast<double>(satisfied) / goals;
  verdict.value = world.plan_value();
  return verdict;
}

}  // namespace sofai
