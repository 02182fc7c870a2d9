// `Task.footprints`: what each step of a timed plan reads and changes, and what timed literals do.
#include "temporal/footprints.h"

#include "bindings/common.h"
#include "pddl/patterns.h"
#include "pddl/printer.h"

namespace sofai {
namespace {

py::list access_tuples(const Footprint& footprint) {
  py::list tuples;
  for (const Access& access : footprint.accesses) {
    tuples.append(py::make_tuple(access.item, static_cast<int>(access.kind), access.is_at_end,
                                 access.need != Reads::Read::kAny));
  }
  return tuples;
}

py::tuple footprints_of_plan(const SharedTask& shared, const py::str& text) {
  const Task& task = shared.task;
  if (!task.is_temporal) throw py::value_error("the task is not temporal");
  Deadline deadline = interruptible(Deadline::kNever);
  PlanReader reader(task);
  reader.read(utf8(text), deadline);
  if (reader.flaw()) throw py::value_error("the plan has a step that the task lacks");

  TimedFootprints footprints(task, deadline);
  py::list steps;
  Binding binding{};
  for (std::size_t step = 0; step < reader.plan().size(); ++step) {
    const Action& action = reader.plan().bind(task, step, binding);
    steps.append(access_tuples(footprints.of(action, binding)));
  }
  py::list literals;
  for (const TimedLiteral& literal : task.timed_literals) {
    const Item item = footprints.of(literal).accesses.front().item;
    const std::string name = Printer(task).atom(pattern_of(literal).base);
    literals.append(py::make_tuple(item, name, literal.time));
  }
  return py::make_tuple(steps, literals);
}

}  // namespace

void bind_footprints(TaskClass& task) { task.def("footprints", &footprints_of_plan); }

}  // namespace sofai
