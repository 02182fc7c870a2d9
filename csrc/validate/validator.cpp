#include "validate/validator.h"

namespace sofai {

// Reading and applying take turns, so nothing after a failing step is read.
Verdict Validator::check(std::string_view text, Deadline& deadline, double tolerance) {
  if (task.is_temporal) return check_timed(text, deadline, tolerance);
  reader.open(text);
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
                         double tolerance) {
  fault = run.execute(plan, times, tolerance, deadline);
  return conclude(fault ? fault->step : times.size(), !fault);
}

// A step that cannot be read is the fault, since it may be what the others lack.
Verdict Validator::check_timed(std::string_view text, Deadline& deadline, double tolerance) {
  reader.read(text, deadline);
  const Plan& plan = reader.plan();
  timings.clear();
  for (std::size_t step = 0; step < plan.size(); ++step) {
    Timing timing = reader.timing_of(step);
    if (!task.actions[plan.action(step)].is_durative) timing.duration = 0;
    if (!std::isfinite(timing.end())) break;
    timings.push_back(timing);
  }
  const Verdict verdict = check(plan, timings, deadline, tolerance);
  if (timings.size() == plan.size() && !reader.flaw()) return verdict;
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
