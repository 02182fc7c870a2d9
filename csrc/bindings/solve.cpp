#include "bindings/solve.h"

namespace sofai {
namespace {

// The code itself, stacks, Python's objects and the gaps in the heap take memory that no budget
// counts. This much of the limit is left for them.
std::size_t uncounted_part_of(std::size_t limit) {
  constexpr std::size_t kFixedBytes = std::size_t{3} << 20;
  return std::min(limit / 4, kFixedBytes + limit / 32);
}

// The solvers leave this part of the rest to the validator, so that it can judge what they find.
constexpr double kPartOfValidator = 1.0 / 32;

// The Python class `_native.Solve`.
struct Solve {
  Solve(const SharedTask& shared, std::size_t limit)
      : task(shared.shared_from_this()),
        whole(std::make_shared<MemoryBudget>(limit - uncounted_part_of(limit))),
        memory(std::make_shared<MemoryBudget>((1 - kPartOfValidator) * whole->limit(), whole)) {}

  const std::shared_ptr<const SharedTask> task;
  const std::shared_ptr<MemoryBudget> whole;
  const std::shared_ptr<MemoryBudget> memory;  // of the solvers
  std::shared_ptr<TaskModel> model;            // of its planning form, once someone has asked
};

// The context variable `_native.current_solve`. It lives as long as the process.
py::handle current_solve_variable;

bool is_searched_form(const SharedTask& form, const SharedTask& task) {
  const std::shared_ptr<SharedTask> compiled = task.if_made(SharedTask::kCompiled);
  return compiled && compiled->if_made(SharedTask::kPlanning).get() == &form;
}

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

std::shared_ptr<MemoryBudget> memory_of_validator() {
  const Solve* solve = current_solve();
  return solve ? solve->whole : nullptr;
}

std::shared_ptr<TaskModel> model_of(const SharedTask& sequential, std::size_t memory_cap) {
  const std::shared_ptr<const Task> task(sequential.shared_from_this(), &sequential.task);
  Solve* const solve = current_solve();
  if (!solve || !is_searched_form(sequential, *solve->task)) {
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
      .def("set_aside", [](Solve& self, std::int64_t bytes) { self.memory->add(bytes); })
      .def_property_readonly("peak_bytes", [](const Solve& self) { return self.whole->peak(); })
      .def_property_readonly("groundings", [](const Solve& self) {
        return self.model ? self.model->groundings() : 0;
      });
}

}  // namespace sofai
