#include "bindings/repair.h"

#include "bindings/solve.h"
#include "dispatch/repair.h"
#include "pddl/bans.h"
#include "repair/remainder.h"
#include "repair/repair.h"

namespace sofai {
namespace {

// The valid remainder or None, and the first unreadable text or None.
py::tuple remainder_of(const SharedTask& shared, const py::str& plan, double seconds) {
  const std::string_view text = utf8(plan);
  Deadline deadline = interruptible(seconds);
  std::optional<py::gil_scoped_release> released;
  if (!is_quick_to_check(shared.task, text.size())) released.emplace();
  const auto validator = shared.validator.borrow(shared.task, deadline);
  const OldPlan old = read_old_plan(validator->reader, text, deadline);
  std::optional<Remainder> found = valid_remainder(*validator, old.steps, deadline);
  released.reset();
  py::object remainder = py::none();
  py::object unreadable = py::none();
  if (found) remainder = py::cast(TaskPlan(shared, std::move(found->steps), found->value));
  if (old.unreadable) unreadable = decoded(*old.unreadable);
  return py::make_tuple(remainder, unreadable);
}

std::pair<TaskPlan, std::size_t> repaired(const SharedTask& shared, const py::str& plan,
                                          double seconds) {
  const std::string_view text = utf8(plan);
  Deadline deadline = interruptible(seconds);
  py::gil_scoped_release released;
  PlanReader reader(shared.task);
  Repair result = repair(shared.task, read_old_plan(reader, text, deadline).steps, deadline);
  return {TaskPlan(shared, std::move(result.plan)), result.bridges};
}

// A plan of the task's settled form and the number of orders that were inserted, or None.
py::object repaired_in_time(const SharedTask& shared, const TaskPlan& old, double due_by,
                            double seconds) {
  const TimedPlan steps{old.steps_for(shared), old.timings()};
  Deadline deadline = interruptible(seconds);
  const std::shared_ptr<MemoryBudget> memory = memory_within_solve(MemoryBudget::kUnlimited);
  const auto settled = form_without_gil(shared, SharedTask::kSettled, deadline);
  std::optional<Verdict> verdict;
  std::optional<dispatch::RepairedPlan> found;
  {
    py::gil_scoped_release released;
    found = counted_in(*memory, [&]() -> std::optional<dispatch::RepairedPlan> {
      std::unique_ptr<const TimedTask> task = ground_timed(settled->task, deadline);
      if (!task) return std::nullopt;
      return dispatch::repair_plan(TimedModel(std::move(task), deadline), steps,
                                   due_by - shared.task.time, deadline);
    });
    Deadline closing;  // the repair may have used all its time, and this takes little
    if (found)
      verdict = space_out(*settled->validator.borrow(settled->task, closing), found->plan, closing);
  }
  if (!verdict) return py::none();
  return py::make_tuple(TaskPlan(*settled, std::move(found->plan), verdict->value),
                        found->orders_inserted);
}

std::shared_ptr<SharedTask> with_bans(const SharedTask& shared, const py::str& steps,
                                      double seconds) {
  Deadline deadline = interruptible(seconds);
  PlanReader reader(shared.task);
  reader.read(utf8(steps), deadline);
  const Plan& banned = reader.plan();
  Task task = shared.task;
  for (std::size_t step = 0; step < banned.size(); ++step) {
    ban_step(banned.action(step), banned.arguments(step), task);
  }
  return std::make_shared<SharedTask>(std::move(task));
}

}  // namespace

void bind_repair(TaskClass& task) {
  task.def("remainder_of", &remainder_of)
      .def("repaired", &repaired)
      .def("with_bans", &with_bans)
      .def("repaired_in_time", &repaired_in_time);
}

}  // namespace sofai
