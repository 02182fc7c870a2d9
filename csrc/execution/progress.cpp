#include "execution/progress.h"

#include "pddl/analysis.h"
#include "pddl/clock.h"
#include "pddl/printer.h"
#include "support/sort.h"
#include "temporal/timeline.h"
#include "validate/timed_plan.h"

namespace sofai {
namespace {

void keep_recent_uses(const TimedRun& run, Task& task) {
  std::vector<PriorUse>& uses = task.prior_uses;
  const auto is_old = [&](const PriorUse& use) { return use.time <= task.time - kSeparation; };
  uses.erase(std::remove_if(uses.begin(), uses.end(), is_old), uses.end());
  for (const Touch& touch : run.last_touches()) {
    const auto kind = static_cast<PriorUse::Kind>(touch.kind);
    uses.push_back({touch.event.time, kind, ground_pattern(task, touch.atom)});
  }
}

// What the planner would give the step in this task's initial state, or NaN.
double usual_duration(const Task& task, const Plan& step, Deadline& deadline) {
  Binding binding{};
  const Action& action = step.bind(task, 0, binding);
  const PlannedDuration planned = planned_duration(task, action, OpenDurations::kShortest);
  World world(task, deadline);
  world.reset();
  double duration = world.value(planned.bounds[0], binding);
  for (const Expression& bound : planned.bounds) {
    const double value = world.value(bound, binding);
    duration = planned.are_upper ? std::min(duration, value) : std::max(duration, value);
  }
  return duration;
}

// When the step could start if it waited for the running steps and the timed literals that bear on
// it, or infinity.
double start_after_waiting(const Task& task, const Plan& step, double duration,
                           Deadline& deadline) {
  TimedFootprints footprints(task, deadline);
  Timeline timeline(footprints);
  for (const RunningStep& running : task.running) {
    timeline.place(footprints.of(running), running.start, running.duration);
  }
  Binding binding{};
  const Footprint footprint = footprints.of(step.bind(task, 0, binding), binding);
  return timeline.earliest(footprint, duration, task.time);
}

// Of `given`, what is NaN is chosen here.
Progress take_whole(Validator& validator, const Plan& step, Timing given, Deadline& deadline) {
  const Task& task = validator.task;
  const std::string text = Printer(task).step(step.action(0), step.arguments(0).begin());
  const auto duration_in = [&](const Task& moment) {
    const double duration =
        std::isnan(given.duration) ? usual_duration(moment, step, deadline) : given.duration;
    return duration > 0 ? duration : 0;
  };
  const auto take_at = [&](double start) {
    Timing timing{start, duration_in(task)};
    const bool is_still = task.running.empty() && task.timed_literals.empty() && !task.is_hybrid;
    if (start > task.time && !is_still) {
      const Progress waited = task_after(validator, "", {start, RunScope::kNothing}, deadline);
      if (const Task* then = std::get_if<Task>(&waited)) timing.duration = duration_in(*then);
    }
    const double end = std::max(without_rounding_error(timing.end()), task.time);
    return task_after(validator, timed_line(text, timing), {end}, deadline);
  };
  if (!std::isnan(given.start)) return take_at(given.start);
  Progress progress = take_at(task.time);
  if (std::holds_alternative<Task>(progress)) return progress;
  if (!task.prior_uses.empty()) progress = take_at(without_rounding_error(task.time + kSeparation));
  if (std::holds_alternative<Task>(progress)) return progress;
  double later = start_after_waiting(task, step, duration_in(task), deadline);
  if (later == Timeline::kNever) {  // what it lacks once nothing runs is the likeliest cause
    later = task.time + kSeparation;
    for (const RunningStep& each : task.running) later = std::max(later, each.end() + kSeparation);
  }
  return take_at(without_rounding_error(later));
}

// Whether the step that started last is sure to fail, since timed literals alone decide what it
// lacks then.
std::optional<Diagnosis> foresee_failure(const Task& task, Deadline& deadline) {
  Validator validator(task, deadline);
  const Verdict verdict = validator.check("", deadline);
  const std::optional<TimedFault>& fault = validator.fault;
  if (!fault || fault->kind != TimedFault::kCondition) return std::nullopt;
  if (task.running[fault->step].start != task.time) return std::nullopt;
  const std::vector<bool> is_changed = symbols_changed_by_actions(task);
  for (const Condition& condition : validator.run.bind(fault->step).precondition) {
    if (condition.moment != fault->moment || condition.kind != Condition::kAtom) continue;
    if (condition.atom.source != Source::kFluent || is_changed[condition.atom.symbol]) continue;
    if (validator.world.holds(condition, validator.binding)) continue;
    return diagnose(validator, verdict, deadline);
  }
  return std::nullopt;
}

}  // namespace

Progress task_after(Validator& validator, std::string_view plan, RunScope scope,
                    Deadline& deadline) {
  assert(validator.task.is_temporal && scope.until >= validator.task.time);
  std::vector<Atom> changed;
  validator.run.observer = [&](const Change& change) {
    changed.insert(changed.end(), change.adds.begin(), change.adds.end());
    changed.insert(changed.end(), change.deletes.begin(), change.deletes.end());
    for (const Value& value : change.values) changed.push_back(value.first);
  };
  validator.run.dynamics_observer = [&](double, const Occurrence&, const Change& change) {
    validator.run.observer(change);
    if (changed.size() > kMaxAtomsAtOnce) sort_unique(changed, deadline);
  };
  const Verdict verdict = validator.check_part(plan, scope, deadline);
  validator.run.observer = nullptr;
  validator.run.dynamics_observer = nullptr;
  if (verdict.failed_step != 0 || validator.fault) return diagnose(validator, verdict, deadline);

  Task task = validator.task;
  task.warnings = task.domain_slips;  // the others have places in the first task's text
  task.time = scope.until;
  task.running = validator.run.still_running();
  task.just_taken = validator.run.just_taken();
  std::vector<TimedLiteral>& literals = task.timed_literals;
  const auto has_come = [&](const TimedLiteral& literal) { return scope.includes(literal.time); };
  literals.erase(literals.begin(),
                 std::partition_point(literals.begin(), literals.end(), has_come));
  const std::vector<Atom>& marks = validator.monitor.changed_marks;
  changed.insert(changed.end(), marks.begin(), marks.end());
  copy_into_initial_state(validator.world, std::move(changed), task);
  keep_recent_uses(validator.run, task);
  find_features(task);
  task.is_temporal = true;
  return task;
}

Progress task_after_step(Validator& validator, std::string_view text, Deadline& deadline) {
  const Task& task = validator.task;
  PlanReader& reader = validator.reader;
  reader.read(text, deadline);
  if (reader.plan().size() + reader.flaw().has_value() != 1) {
    throw std::length_error("expected exactly one step");
  }
  if (reader.flaw()) return task_after(validator, text, {task.time}, deadline);
  const Plan step = reader.plan();
  Timing timing = reader.timing_of(0);
  const bool is_durative = task.actions[step.action(0)].is_durative;
  if (!is_durative) timing.duration = 0;
  if (!std::isfinite(timing.end())) return take_whole(validator, step, timing, deadline);
  Progress progress = task_after(validator, text, {std::max(timing.start, task.time)}, deadline);
  const Task* started = std::get_if<Task>(&progress);
  if (started && is_durative && !started->timed_literals.empty()) {
    if (std::optional<Diagnosis> failure = foresee_failure(*started, deadline)) return *failure;
  }
  return progress;
}

void copy_into_initial_state(const World& world, std::vector<Atom> atoms, Task& task) {
  std::sort(atoms.begin(), atoms.end());
  atoms.erase(std::unique(atoms.begin(), atoms.end()), atoms.end());
  const auto is_listed = [&](Atom atom) {
    return std::binary_search(atoms.begin(), atoms.end(), atom);
  };
  std::vector<Atom>& facts = task.initial.facts;
  facts.erase(std::remove_if(facts.begin(), facts.end(), is_listed), facts.end());
  for (std::vector<Value>* values : {&task.initial.values, &task.tallies}) {
    const auto is_replaced = [&](const Value& value) { return is_listed(value.first); };
    values->erase(std::remove_if(values->begin(), values->end(), is_replaced), values->end());
  }
  for (const Atom atom : atoms) {
    const Symbol& symbol = task.symbols[task.symbol_of(atom)];
    if (symbol.is_function()) {
      const double value = world.value(atom);
      if (std::isnan(value)) continue;
      (symbol.is_tally ? task.tallies : task.initial.values).emplace_back(atom, value);
    } else if (world.has(atom)) {
      facts.push_back(atom);
      task.initial_set.insert(atom);
    } else {
      task.initial_set.erase(atom);
    }
  }
  std::sort(facts.begin(), facts.end());
  std::sort(task.initial.values.begin(), task.initial.values.end());
}

}  // namespace sofai
