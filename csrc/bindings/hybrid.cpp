// `_native.Simulation`: the search in time, and the task that it keeps alive.
#include "bindings/hybrid.h"

#include "bindings/solve.h"
#include "hybrid/planner.h"

namespace sofai {
namespace {

class TaskSimulation {
 public:
  TaskSimulation(const SharedTask& shared, std::size_t memory_cap, std::uint64_t seed)
      : owner_(shared.shared_from_this()),
        planner_(shared.task, memory_within_solve(memory_cap), seed) {
    if (!shared.task.is_temporal) throw py::value_error("the task is not temporal");
  }

  std::optional<TaskPlan> run(double seconds, double grace) {
    Deadline latest = interruptible(seconds + grace);
    Deadline deadline = latest.portion(seconds);
    py::gil_scoped_release released;
    std::optional<hybrid::Planner::Found> found = planner_.run(deadline, latest);
    if (!found) return std::nullopt;
    TaskPlan plan(*owner_, std::move(found->plan), found->value);
    plan.is_validated = true;
    return plan;
  }

  void offer(const TaskPlan& plan) {
    planner_.offer({plan.steps_for(*owner_), plan.timings()}, plan.value());
  }

  const char* status() const {
    static constexpr const char* kNames[] = {"searching", "out of memory", "nothing left"};
    return kNames[planner_.status()];
  }

  std::size_t expansions() const { return planner_.expansions(); }
  std::int64_t ticks() const { return planner_.ticks(); }

 private:
  const std::shared_ptr<const SharedTask> owner_;
  hybrid::Planner planner_;
};

}  // namespace

void bind_hybrid(py::module_& module) {
  py::class_<TaskSimulation>(module, "Simulation")
      .def(py::init<const SharedTask&, std::size_t, std::uint64_t>(), py::arg("task"),
           py::arg("memory_cap"), py::arg("seed") = 0)
      .def("run", &TaskSimulation::run, py::arg("seconds"), py::arg("grace") = 0.0)
      .def("offer", &TaskSimulation::offer)
      .def_property_readonly("status", &TaskSimulation::status)
      .def_property_readonly("expansions", &TaskSimulation::expansions)
      .def_property_readonly("ticks", &TaskSimulation::ticks);
}

}  // namespace sofai
