// `_native.Plan`, and the two ways to have one checked: from a plan and from text.
#include <cmath>

#include "bindings/solve.h"
#include "compile/compile.h"
#include "execution/forms.h"
#include "pddl/editor.h"
#include "temporal/scheduler.h"

namespace sofai {
namespace {

// Runs check(validator, deadline), which gives a verdict and the steps that apply. The result has
// the fields of Python's `CheckedPlan`.
template <class Check>
py::tuple checked_with(const SharedTask& shared, std::size_t size, double seconds, Check check) {
  Deadline deadline = interruptible(seconds);
  std::optional<py::gil_scoped_release> released;
  std::shared_ptr<MemoryBudget> memory;
  if (!is_quick_to_check(shared.task, size)) {
    memory = memory_of_validator();
    released.emplace();
  }
  const auto run = [&] { return check(*shared.validator.borrow(shared.task, deadline), deadline); };
  auto [verdict, plan] = memory ? counted_in(*memory, run) : run();
  released.reset();
  plan.steps.truncate(verdict.applied);
  std::optional<std::size_t> failed_step;
  if (verdict.failed_step != 0) failed_step = verdict.failed_step;
  TaskPlan checked(shared, std::move(plan), verdict.value);
  checked.is_validated = shared.task.is_temporal && verdict.valid;
  return py::make_tuple(std::move(checked), verdict.valid, verdict.correctness, failed_step);
}

// Keeps what applies of a timed plan. It had `length` steps before any were left out.
std::pair<Verdict, TimedPlan> trimmed(Validator& validator, TimedPlan plan, std::size_t length,
                                      Deadline& deadline) {
  Verdict verdict = keep_what_applies(validator, plan, deadline);
  if (verdict.applied < length) {
    verdict.valid = false;
    verdict.failed_step = verdict.applied + 1;
  }
  return {verdict, std::move(plan)};
}

bool is_form_of(const SharedTask& form, const SharedTask& shared, SharedTask::Form kind) {
  return shared.if_made(kind).get() == &form;
}

// Whether the plan is of this task or of a form of it, or the task is the planning form of the
// plan's.
bool is_plan_for(const TaskPlan& plan, const SharedTask& shared) {
  const SharedTask& owner = plan.owner();
  return &owner == &shared || is_form_of(owner, shared, SharedTask::kPlanning) ||
         is_form_of(owner, shared, SharedTask::kSettled) ||
         is_form_of(owner, shared, SharedTask::kResumed) ||
         is_form_of(owner, shared, SharedTask::kCompiled) ||
         is_form_of(shared, owner, SharedTask::kPlanning);
}

// A plan of the temporal task's planning form is scheduled.
TimedPlan timed_for(const SharedTask& shared, const TaskPlan& plan, Deadline& deadline) {
  const Plan& steps = plan.steps();
  if (&plan.owner() == &shared) return {steps, plan.timings()};
  if (plan.owner().task.is_temporal)
    return in_time_of(shared.task, steps, plan.timings(), plan.owner().task.time);
  const Task& settled = shared.in_form(SharedTask::kSettled, deadline)->task;
  std::vector<Timing> timings = Scheduler(settled, deadline).schedule(steps);
  if (shared.task.is_under_way()) return in_time_of(shared.task, steps, timings);
  return {steps, std::move(timings)};
}

py::tuple check_plan(const SharedTask& shared, const TaskPlan& plan, double seconds) {
  if (!is_plan_for(plan, shared)) throw py::value_error("the plan belongs to another task");
  if (plan.is_validated && &plan.owner() == &shared)
    return py::make_tuple(plan, true, 1.0, py::none());
  const Plan& steps = plan.steps();
  return checked_with(shared, steps.size(), seconds, [&](Validator& validator, Deadline& deadline) {
    if (!shared.task.is_temporal) {
      TimedPlan own{
          shared.task.constraints.empty() ? steps : without_bookkeeping(shared.task, steps), {}};
      const Verdict verdict = validator.check(own.steps, deadline);
      return std::pair(verdict, std::move(own));
    }
    TimedPlan timed = timed_for(shared, plan, deadline);
    const std::size_t length = plan.owner().task.is_temporal ? timed.timings.size() : steps.size();
    return trimmed(validator, std::move(timed), length, deadline);
  });
}

py::tuple check_text(const SharedTask& shared, const py::str& plan, double seconds) {
  const std::string_view text = utf8(plan);
  return checked_with(shared, text.size(), seconds, [&](Validator& validator, Deadline& deadline) {
    const PlanReader& reader = validator.reader;
    if (!shared.task.is_temporal) {
      const Verdict verdict = validator.check_in_order(text, deadline);
      return std::pair(verdict, TimedPlan{reader.plan(), {}});
    }
    validator.check(text, deadline);
    const std::size_t length = reader.plan().size() + reader.flaw().has_value();
    return trimmed(validator, {reader.plan(), validator.timings}, length, deadline);
  });
}

TaskPlan plan_for_compiled_form(const SharedTask& shared, const TaskPlan& plan, double seconds) {
  Deadline deadline = interruptible(seconds);
  const Plan& steps = plan.steps_for(shared);
  py::gil_scoped_release released;
  const auto form = shared.in_form(SharedTask::kCompiled, deadline);
  return TaskPlan(*form, with_bookkeeping(form->task, steps, deadline));
}

py::list standard_steps(const SharedTask& shared, const py::str& plan) {
  Deadline deadline = interruptible(Deadline::kNever);
  const auto validator = shared.validator.borrow(shared.task, deadline);
  if (!validator->check(utf8(plan), deadline).valid) throw py::value_error("the plan is invalid");
  const Plan& steps = validator->reader.plan();
  if (!shared.task.is_temporal) return step_texts(shared.task, steps);
  return py::cast(timed_lines(shared.task, steps, validator->timings));
}

std::size_t count_steps(const SharedTask& shared, const py::str& plan) {
  Deadline deadline = interruptible(Deadline::kNever);
  PlanReader reader(shared.task);
  reader.read(utf8(plan), deadline);
  return reader.plan().size();
}

std::optional<double> cost(const TaskPlan& plan) {
  const double value = plan.value();
  if (std::isnan(value)) return std::nullopt;
  return value;
}

py::list steps(const TaskPlan& plan) {
  const Task& task = plan.owner().task;
  if (!task.is_temporal) return step_texts(task, plan.steps());
  return py::cast(timed_lines(task, plan.steps(), plan.timings()));
}

TaskPlan prefix(const TaskPlan& plan, std::size_t length) {
  if (plan.owner().task.is_temporal) throw py::value_error("a timed plan has no prefix");
  Plan steps = plan.steps();
  steps.truncate(length);
  return TaskPlan(plan.owner(), std::move(steps));
}

TaskPlan followed_by(const TaskPlan& plan, const TaskPlan& rest, double seconds) {
  const SharedTask& shared = plan.owner();
  if (!have_same_steps(shared.task, rest.owner().task)) {
    throw py::value_error("the plans are of tasks with different actions or objects");
  }
  Plan steps = plan.steps();
  for (std::size_t step = 0; step < rest.steps().size(); ++step) steps.add(rest.steps(), step);
  Deadline deadline = interruptible(seconds);
  const Verdict verdict = shared.validator.borrow(shared.task, deadline)->check(steps, deadline);
  steps.truncate(verdict.applied);
  return TaskPlan(shared, std::move(steps), verdict.value);
}

bool equal(const TaskPlan& left, const TaskPlan& right) {
  const auto is_same = [](Timing a, Timing b) {
    return a.start == b.start && a.duration == b.duration;
  };
  return &left.owner() == &right.owner() && left.steps() == right.steps() &&
         std::equal(left.timings().begin(), left.timings().end(), right.timings().begin(), is_same);
}

}  // namespace

const Plan& TaskPlan::steps_for(const SharedTask& shared) const {
  if (&shared != owner_.get()) throw py::value_error("the plan belongs to another task");
  return steps_;
}

double TaskPlan::value() const {
  if (!value_) {
    Deadline deadline = interruptible(Deadline::kNever);
    value_ = owner_->validator.borrow(owner_->task, deadline)->check(steps_, deadline).value;
  }
  return *value_;
}

void bind_plan(py::module_& module, TaskClass& task) {
  using Self = const TaskPlan&;
  py::class_<TaskPlan>(module, "Plan")
      .def_property_readonly("cost", &cost)
      .def("steps", &steps)
      .def("text", [](Self self) { return py::str("\n").attr("join")(steps(self)); })
      .def("prefix", &prefix)
      .def("followed_by", &followed_by)
      .def("belongs_to", &is_plan_for)
      .def("__len__", [](Self self) { return self.steps().size(); })
      .def("__eq__", &equal, py::is_operator())
      .def("__hash__", [](Self self) { return static_cast<Py_ssize_t>(self.steps().hash() >> 1); })
      .def("__repr__",
           [](Self self) { return "<Plan of " + counted(self.steps().size(), "step") + ">"; });
  task.def("check_plan", &check_plan)
      .def("check_text", &check_text)
      .def("with_bookkeeping", &plan_for_compiled_form)
      .def("standard_steps", &standard_steps)
      .def("count_steps", &count_steps);
}

}  // namespace sofai
