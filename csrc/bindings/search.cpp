#include "bindings/common.h"
#include "ground/grounding.h"
#include "pddl/printer.h"
#include "policy/model.h"
#include "search/engine.h"
#include "search/estimates.h"
#include "search/lifted_search.h"

namespace sofai {
namespace {

// The Python class `_native.Search`: an engine, and the task that it keeps alive.
struct TaskSearch {
  // The plans of a temporal task's search, given or found, are those of its planning form.
  TaskSearch(const SharedTask& shared, const TaskPlan* prefix, std::size_t memory_cap, bool optimal)
      : given(shared.shared_from_this()),
        owner(shared.in_form(SharedTask::kPlanning)),
        engine(owner->task, prefix ? prefix->steps_for(*owner) : Plan(), memory_cap, optimal) {
    if (shared.task.is_temporal) engine.plan_for(shared.task);
  }

  std::optional<TaskPlan> run(double seconds, py::handle check) {
    const auto poll = [check] {
      py::gil_scoped_acquire gil;
      check();
    };
    Deadline deadline = check.is_none() ? interruptible(seconds) : Deadline(seconds, poll);
    py::gil_scoped_release released;
    engine.run(deadline);
    std::optional<Plan> plan = engine.take_plan();
    if (!plan) return std::nullopt;
    return TaskPlan(*owner, std::move(*plan));
  }

  void suggest(const TaskPlan& prefix) { engine.suggest(prefix.steps_for(*owner)); }
  void offer(const TaskPlan& plan) { engine.offer(plan.steps_for(*owner)); }
  void guide(std::shared_ptr<Model> model) { engine.guide(std::move(model)); }

  std::shared_ptr<const SharedTask> given, owner;
  Engine engine;
};

std::vector<std::string> goals_out_of_reach(const SharedTask& shared, double seconds,
                                            std::size_t memory_cap) {
  Resources resources{interruptible(seconds), memory_cap};
  py::gil_scoped_release released;
  const Printer printer(shared.task);
  std::vector<std::string> texts;
  for (const Atom goal : Grounding(shared.task, resources).unreached_goals()) {
    texts.push_back(printer.atom(goal));
  }
  return texts;
}

std::optional<TaskPlan> search_lifted(const SharedTask& shared, double seconds,
                                      std::size_t memory_cap) {
  Resources resources{interruptible(seconds), memory_cap};
  py::gil_scoped_release released;
  std::size_t expansions = 0;
  std::optional<Plan> plan = lifted_search(shared.task, resources, expansions);
  if (!plan) return std::nullopt;
  return TaskPlan(shared, std::move(*plan));
}

std::map<std::string, double> estimates(const SharedTask& shared, std::size_t memory_cap) {
  Resources resources{interruptible(Deadline::kNever), memory_cap};
  py::gil_scoped_release released;
  return estimate_initial_state(shared.task, resources);
}

template <class Field>
auto reported(Field SearchReport::* field) {
  return [field](const TaskSearch& search) { return search.engine.report().*field; };
}

auto has_status(SearchReport::Status status) {
  return [status](const TaskSearch& search) { return search.engine.report().status == status; };
}

}  // namespace

void bind_search(py::module_& module) {
  py::class_<TaskSearch>(module, "Search")
      .def(py::init<const SharedTask&, const TaskPlan*, std::size_t, bool>(), py::arg("task"),
           py::arg("prefix"), py::arg("memory_cap"), py::arg("optimal") = false)
      .def("run", &TaskSearch::run, py::arg("seconds"), py::arg("check") = py::none())
      .def("suggest", &TaskSearch::suggest)
      .def("offer", &TaskSearch::offer)
      .def("guide", &TaskSearch::guide)
      .def_property_readonly("optimal", has_status(SearchReport::kOptimal))
      .def_property_readonly("unsolvable", has_status(SearchReport::kUnsolvable))
      .def_property_readonly("out_of_memory", has_status(SearchReport::kOutOfMemory))
      .def_property_readonly("completes_prefix", reported(&SearchReport::completes_prefix))
      .def_property_readonly("lower_bound", reported(&SearchReport::lower_bound))
      .def_property_readonly("open_goals", reported(&SearchReport::open_goals))
      .def_property_readonly("is_grounded",
                             [](const TaskSearch& search) { return search.engine.is_grounded(); })
      .def_property_readonly("expansions", reported(&SearchReport::expansions));
  module.def("lifted_search", &search_lifted);
  module.def("estimates", &estimates);
  module.def("goals_out_of_reach", &goals_out_of_reach);
}

}  // namespace sofai
