// A task's clock, and plans in time: csrc/execution.
#include "bindings/common.h"
#include "execution/forms.h"
#include "execution/progress.h"
#include "execution/retiming.h"
#include "execution/slack.h"
#include "pddl/clock.h"
#include "pddl/object_fluents.h"
#include "pddl/patterns.h"
#include "pddl/printer.h"
#include "repair/remainder.h"
#include "temporal/durations.h"

namespace sofai {
namespace {

// Runs work(validator, deadline) without the GIL.
template <class Work>
auto with_validator(const SharedTask& shared, double seconds, Work work) {
  Deadline deadline = interruptible(seconds);
  py::gil_scoped_release released;
  return work(*shared.validator.borrow(shared.task, deadline), deadline);
}

py::object task_or_diagnosis(Progress progress) {
  if (const auto* fault = std::get_if<Diagnosis>(&progress)) return packed(*fault);
  return py::cast(std::make_shared<SharedTask>(std::get<Task>(std::move(progress))));
}

py::object after(const SharedTask& shared, const py::str& plan, double time, bool skips_started,
                 bool checks, double seconds) {
  if (!shared.task.is_temporal || !(time >= shared.task.time && std::isfinite(time))) {
    throw py::value_error("the task cannot move on to this time");
  }
  const RunScope scope{time, checks ? RunScope::kAllButDurations : RunScope::kNothing,
                       skips_started};
  const std::string_view text = utf8(plan);
  return task_or_diagnosis(with_validator(shared, seconds, [&](auto& validator, auto& deadline) {
    return task_after(validator, text, scope, deadline);
  }));
}

py::object after_step(const SharedTask& shared, const py::str& step, double seconds) {
  if (!shared.task.is_temporal) throw py::value_error("the task is not temporal");
  const std::string_view text = utf8(step);
  return task_or_diagnosis(with_validator(shared, seconds, [&](auto& validator, auto& deadline) {
    return task_after_step(validator, text, deadline);
  }));
}

py::list running_steps(const SharedTask& shared) {
  py::list steps;
  for (const RunningStep& step : shared.task.running) {
    const double end = std::max(without_rounding_error(step.end()), shared.task.time);
    steps.append(py::make_tuple(text_of(shared.task, step), step.start, end));
  }
  return steps;
}

py::list timed_literals(const SharedTask& shared) {
  const Printer printer(shared.task);
  py::list literals;
  for (const TimedLiteral* literal : stated_literals(shared.task)) {
    const Effect& effect = literal->effect;
    const Pattern& atom = pattern_of(*literal);
    py::object change = py::str(printer.text(atom));
    if (is_object_fluent(shared.task, atom)) {
      std::optional<std::string> value;
      if (!effect.adds.empty()) value = printer.object(atom.terms.back().index);
      change = py::make_tuple("=", printer.text(without_value(atom)), value);
    } else if (!effect.deletes.empty()) {
      change = py::make_tuple("not", change);
    } else if (!effect.updates.empty()) {
      change = py::make_tuple("=", change, effect.updates[0].amount.number);
    }
    literals.append(py::make_tuple(literal->time, change));
  }
  return literals;
}

bool has_deadlines(const SharedTask& shared) {
  const Task& task = shared.task;
  const auto deletes_a_fact = [&](const TimedLiteral& literal) {
    return !literal.effect.deletes.empty() && !is_object_fluent(task, pattern_of(literal));
  };
  return std::any_of(task.timed_literals.begin(), task.timed_literals.end(), deletes_a_fact);
}

// The fields of `Remains` in pddl/_internal.py, or None if the plan lacks times.
py::object remains(const SharedTask& shared, const py::str& plan, double seconds) {
  const Task& task = shared.task;
  if (!task.is_temporal) throw py::value_error("the task is not temporal");
  const std::string_view text = utf8(plan);
  std::optional<std::string> unreadable;
  double old_end = counts_time(task) ? task.time : Deadline::kNever;
  std::optional<Remains> found = with_validator(
      shared, seconds, [&](auto& validator, auto& deadline) -> std::optional<Remains> {
        OldPlan old = read_old_plan(validator.reader, text, deadline);
        unreadable = old.unreadable;
        for (std::size_t step = 0; step < old.steps.size(); ++step) {
          Timing& timing = old.timings[step];
          if (!task.actions[old.steps.action(step)].is_durative) timing.duration = 0;
          if (!std::isfinite(timing.end())) return std::nullopt;
          old_end = std::max(old_end, timing.end());
        }
        return remains_of(validator, {std::move(old.steps), std::move(old.timings)}, deadline);
      });
  if (!found) return py::none();
  const double end = end_of(task, found->plan);
  TaskPlan left(shared, std::move(found->plan),
                found->verdict ? found->verdict->value : kUndefined);
  left.is_validated = found->verdict.has_value();
  return py::make_tuple(left, left.is_validated, found->has_moved,
                        unreadable ? py::object(decoded(*unreadable)) : py::none(), old_end, end);
}

// The steps must be the task's, and have their times if it is temporal.
TimedPlan read_plan(Validator& validator, std::string_view text, Deadline& deadline) {
  PlanReader& reader = validator.reader;
  reader.read(text, deadline);
  TimedPlan plan{reader.plan(), {}};
  bool is_readable = !reader.flaw();
  for (std::size_t step = 0; step < plan.steps.size() && validator.task.is_temporal; ++step) {
    Timing& timing = plan.timings.emplace_back(reader.timing_of(step));
    if (!validator.task.actions[plan.steps.action(step)].is_durative) timing.duration = 0;
    is_readable &= std::isfinite(timing.end());
  }
  if (!is_readable) throw std::length_error("the plan is not one of this task");
  return plan;
}

py::list schedule(const SharedTask& shared, const py::str& plan, double seconds) {
  const std::string_view text = utf8(plan);
  py::list steps;
  for (const ScheduledStep& step :
       with_validator(shared, seconds, [&](auto& validator, auto& deadline) {
         return schedule_of(shared.task, read_plan(validator, text, deadline), deadline);
       })) {
    steps.append(py::make_tuple(step.timing.start, step.timing.duration, step.slack,
                                step.after_ends, step.after_starts, step.outlasts));
  }
  return steps;
}

// The steps' lines must be in the order of their starts. The last part is the diagnosis of the plan
// at the new times, or None if it is valid.
py::tuple forecast_of(const SharedTask& shared, const py::str& plan,
                      const std::vector<double>& running_ends, double seconds) {
  if (!shared.task.is_temporal || running_ends.size() != shared.task.running.size()) {
    throw py::value_error("the times do not fit the task");
  }
  const std::string_view text = utf8(plan);
  std::optional<Diagnosis> fault;
  const Forecast found = with_validator(shared, seconds, [&](auto& validator, auto& deadline) {
    TimedPlan timed = read_plan(validator, text, deadline);
    Forecast result = forecast(shared.task, timed, running_ends, deadline);
    if (validator.check(timed.steps, result.timings, deadline).valid) return result;
    // Steps that only must not share an instant are no threat, since one of them can wait.
    TimedPlan spaced{timed.steps, result.timings};
    const bool is_a_clash = validator.fault && validator.fault->kind == TimedFault::kInterference;
    if (is_a_clash && space_out(validator, spaced, deadline)) return result;
    std::string lines;
    for (const std::string& line : timed_lines(shared.task, timed.steps, result.timings)) {
      lines += line + "\n";
    }
    fault = diagnose(validator, validator.check(lines, deadline), deadline);
    return result;
  });
  py::list timings;
  for (const Timing& timing : found.timings) {
    timings.append(py::make_tuple(timing.start, timing.duration));
  }
  return py::make_tuple(timings, found.free_steps, found.late_steps, found.held_steps,
                        fault ? py::object(packed(*fault)) : py::none());
}

bool cannot_go_on(const SharedTask& shared) {
  Deadline deadline = interruptible(Deadline::kNever);
  return is_doomed(shared.task, deadline);
}

std::vector<std::string> steps_holding_windows(const SharedTask& shared) {
  std::vector<std::string> texts;
  for (const RunningStep& step : open_windows(shared.task)) {
    texts.push_back(text_of(shared.task, step));
  }
  return texts;
}

bool is_broken(const SharedTask& shared) {
  return with_validator(shared, Deadline::kNever, [](Validator& validator, Deadline& deadline) {
    validator.world.set_deadline(deadline);
    validator.world.reset();
    validator.monitor.begin(deadline);
    return validator.monitor.has_broken_a_rule();
  });
}

bool settles(const SharedTask& shared, double seconds) {
  Deadline deadline = interruptible(seconds);
  return can_settle(shared.task, deadline);
}

}  // namespace

void bind_execution(py::module_& module, TaskClass& task) {
  using Self = const SharedTask&;
  module.attr("SEPARATION") = kSeparation;
  module.def("timed_line", [](const std::string& step, double start, double duration) {
    return timed_line(step, {start, duration});
  });
  task.def("time", [](Self self) { return self.task.time; })
      .def("is_under_way", [](Self self) { return self.task.is_under_way(); })
      .def("running", &running_steps)
      .def("timed", &timed_literals)
      .def("has_deadlines", &has_deadlines)
      .def("after", &after)
      .def("after_step", &after_step)
      .def("can_settle", &settles)
      .def("is_broken", &is_broken)
      .def("is_doomed", &cannot_go_on)
      .def("open_windows", &steps_holding_windows)
      .def("remains", &remains)
      .def("schedule", &schedule)
      .def("forecast", &forecast_of);
}

}  // namespace sofai
