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

inline void Validator::begin(Deadline& deadline) {
  world.set_deadline(deadline);
  world.reset();
  if (monitor.is_active()) monitor.begin(deadline);
}

inline bool Validator::take(const Plan& plan, std::size_t step, Deadline& deadline) {
  const Action& action = plan.bind(task, step, binding);
  if (!monitor.is_active()) return world.take(action, binding, change);
  if (!world.holds(action.precondition, binding) || !world.predict(action, binding, change)) {
    return false;
  }
  monitor.before_step(deadline);
  world.commit(change);
  monitor.after_step(monitor.symbols_changed_by(plan.action(step)), deadline);
  return true;
}

// Reading and applying take turns, so nothing after a failing step is read.
Verdict Validator::take_in_order(Deadline& deadline) {
  fault.reset();
  begin(deadline);
  const Plan& plan = reader.plan();
  std::size_t applied = 0;
  while (applied < plan.size() || reader.read_on(deadline)) {
    if (!take(plan, applied, deadline)) break;
    ++applied;
  }
  return conclude(applied, applied == plan.size() && !reader.flaw(), deadline);
}

Verdict Validator::check(const Plan& plan, Deadline& deadline) {
  begin(deadline);
  std::size_t applied = 0;
  while (applied < plan.size() && take(plan, applied, deadline)) ++applied;
  return conclude(applied, applied == plan.size(), deadline);
}

Verdict Validator::check(const Plan& plan, Span<Timing> times, Deadline& deadline,
                         Tolerance tolerance, RunScope scope) {
  fault = run.execute(plan, times, tolerance, deadline, scope);
  if (fault && fault->step < times.size()) return conclude(fault->step, false, deadline);
  Verdict verdict = conclude(times.size(), true, deadline);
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
  return conclude(timings.size(), false, deadline);
}

inline Verdict Validator::conclude(std::size_t applied, bool all_applied, Deadline& deadline) {
  std::size_t goals = task.goals.size();
  const auto is_met = [&](const Condition& goal) { return run.is_met(goal); };
  std::size_t satisfied = task.is_hybrid
                              ? std::count_if(task.goals.begin(), task.goals.end(), is_met)
                              : world.satisfied_goals();
  Verdict verdict;
  if (task.constraints.empty()) {
    verdict.value = world.plan_value();
  } else {
    const Monitor::Conclusion conclusion = monitor.conclude(deadline);
    goals += conclusion.hard;
    satisfied = conclusion.is_broken ? 0 : satisfied + conclusion.met;
    verdict.value = conclusion.value;
  }
  verdict.valid = all_applied && satisfied == goals;
  verdict.applied = applied;
  verdict.failed_step = all_applied ? 0 : applied + 1;
  verdict.correctness = goals == 0 ? 1.0 : static_cast<double>(satisfied) / goals;
  return verdict;
}

}  // namespace sofai
