#include "bindings/solve.h"

namespace sofai {
namespace {

// The Python class `_native.Solve`.
struct Solve {
  Solve(const SharedTask& shared, std::size_t memory_cap)
      : task(shared.shared_from_this()), memory(std::make_shared<MemoryBudget>(memory_cap)) {}

  const std::shared_ptr<const SharedTask> task;
  const std::shared_ptr<MemoryBudget> memory;
  std::shared_ptr<TaskModel> model;  // of its planning form, once someone has asked
};

// The context variable `_native.current_solve`. It lives as long as the process.
py::handle current_solve_variable;

Solve* current_solve() {
  PyObject* value;
  if (PyContextVar_Get(current_solve_variable.ptr(), Py_None, &value) != 0) {
    throw py::error_already_set();
  }
  return py::reinterpret_steal<py::object>(value).cast<Solve*>();
}

}  // namespace

std::shared_ptr<MemoryBudget> memory_within_solve(std::size_t cap) {
  const Solve* solve = current_solve();
  return std::make_shared<MemoryBudget>(cap, solve ? solve->memory : nullptr);
}

std::shared_ptr<TaskModel> model_of(const SharedTask& sequential, std::size_t memory_cap) {
  const std::shared_ptr<const Task> task(sequential.shared_from_this(), &sequential.task);
  Solve* const solve = current_solve();
  if (!solve || solve->task->if_made(SharedTask::kPlanning).get() != &sequential) {
    return TaskModel::of(task, memory_within_solve(memory_cap));
  }
  if (!solve->model) solve->model = TaskModel::of(task, solve->memory);
  return solve->model;
}

std::shared_ptr<SharedTask> form_without_gil(const SharedTask& shared, SharedTask::Form form,
                                             const Deadline& deadline) {
  if (const auto known = shared.if_made(form)) return known;
  py::gil_scoped_release released;
  return shared.in_form(form, deadline);
}

void bind_solve(py::module_& module) {
  current_solve_variable = PyContextVar_New("sofai_current_solve", nullptr);
  if (!current_solve_variable) throw py::error_already_set();
  module.attr("current_solve") = current_solve_variable;
  py::class_<Solve>(module, "Solve")
      .def(py::init<const SharedTask&, std::size_t>())
      .def_property_readonly("peak_bytes", [](const Solve& self) { return self.memory->peak(); });
}

}  // namespace sofai
