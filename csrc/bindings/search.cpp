#include "bindings/solve.h"
#include "engine/engine.h"
#include "optimal/trial.h"
#include "pddl/printer.h"
#include "policy/model.h"
#include "search/estimates.h"

namespace sofai {
namespace {

using ShareFactors = decltype(EngineOptions::share_factors);

// The Python class `_native.Search`: an engine, and the task that it keeps alive.
struct TaskSearch {
  // A temporal task's search is given plans of the planning form, and finds timed plans.
  TaskSearch(const SharedTask& shared, std::size_t memory_cap, bool optimal, std::size_t threads,
             std::uint64_t seed, ShareFactors shares)
      : given(shared.shared_from_this()),
        owner(form_without_gil(shared, SharedTask::kPlanning, interruptible(Deadline::kNever))) {
    if (threads == 0) throw std::invalid_argument("a search needs a thread");
    const Task* temporal = shared.task.is_temporal ? &shared.task : nullptr;
    engine = Engine::on(model_of(*owner, memory_cap),
                        {optimal, temporal, threads, seed, std::move(shares)});
  }

  std::optional<TaskPlan> run(double seconds, py::handle check, double grace) {
    const auto poll = [check] {
      py::gil_scoped_acquire gil;
      check();
    };
    Deadline latest =
        check.is_none() ? interruptible(seconds + grace) : Deadline(seconds + grace, poll);
    Deadline deadline = latest.portion(seconds);
    py::gil_scoped_release released;
    engine->run(deadline);
    if (engine->is_polishing()) engine->run(latest);
    std::optional<Pool::News> news = engine->take_plan();
    if (!news) return std::nullopt;
    worker = news->worker;
    if (!given->task.is_temporal) return TaskPlan(*owner, std::move(news->plan));
    const std::optional<Metric>& metric = given->task.metric;
    const double value = metric && !metric->minimize ? -news->cost : news->cost;
    return TaskPlan(*given, {std::move(news->plan), std::move(news->timings)}, value);
  }

  const char* status() const {
    static constexpr const char* kNames[] = {"searching", "optimal",       "unsolvable",
                                             "unbounded", "out of memory", "nothing left"};
    return kNames[engine->status()];
  }

  void suggest(const TaskPlan& prefix) { engine->suggest(prefix.steps_for(*owner)); }
  void offer(const TaskPlan& plan) { engine->offer(plan.steps_for(*owner)); }
  void guide(std::shared_ptr<Model> model) { engine->guide(std::move(model)); }

  std::shared_ptr<const SharedTask> given, owner;
  std::shared_ptr<Engine> engine;
  std::optional<std::string_view> worker;  // that found the latest plan
};

template <class Value>
auto of_engine(Value (Engine::*getter)() const) {
  return [getter](const TaskSearch& search) { return (*search.engine.*getter)(); };
}

std::vector<std::string_view> worker_names(bool optimal) {
  std::vector<std::string_view> names;
  for (const WorkerRow& row : optimal ? optimal_workers() : anytime_workers()) {
    names.push_back(row.name);
  }
  return names;
}

std::vector<std::string> goals_out_of_reach(const SharedTask& shared, double seconds,
                                            std::size_t memory_cap) {
  Deadline deadline = interruptible(seconds);
  const std::shared_ptr<TaskModel> model = model_of(shared, memory_cap);
  py::gil_scoped_release released;
  const Printer printer(shared.task);
  std::vector<std::string> texts;
  for (const Atom goal : model->grounding(deadline)->unreached_goals()) {
    texts.push_back(printer.atom(goal));
  }
  return texts;
}

std::map<std::string, double> estimates(const SharedTask& shared, std::size_t memory_cap) {
  Deadline deadline = interruptible(Deadline::kNever);
  const std::shared_ptr<TaskModel> model = model_of(shared, memory_cap);
  py::gil_scoped_release released;
  return estimate_initial_state(*model, deadline);
}

std::map<std::string, double> try_methods(const SharedTask& shared, double seconds,
                                          std::size_t memory_cap) {
  Deadline deadline = interruptible(seconds);
  const std::shared_ptr<TaskModel> model = model_of(shared, memory_cap);
  py::gil_scoped_release released;
  return try_optimal_methods(*model, deadline);
}

}  // namespace

void bind_search(py::module_& module) {
  py::class_<TaskSearch>(module, "Search")
      .def(py::init<const SharedTask&, std::size_t, bool, std::size_t, std::uint64_t,
                    ShareFactors>(),
           py::arg("task"), py::arg("memory_cap"), py::arg("optimal") = false,
           py::arg("threads") = 1, py::arg("seed") = 0, py::arg("shares") = py::dict())
      .def("run", &TaskSearch::run, py::arg("seconds"), py::arg("check") = py::none(),
           py::arg("grace") = 0.0)
      .def("suggest", &TaskSearch::suggest)
      .def("offer", &TaskSearch::offer)
      .def("guide", &TaskSearch::guide)
      .def_property_readonly("status", &TaskSearch::status)
      .def_readonly("worker", &TaskSearch::worker)
      .def_property_readonly("work", of_engine(&Engine::work))
      .def_property_readonly("lower_bound", of_engine(&Engine::lower_bound))
      .def_property_readonly("open_goals", of_engine(&Engine::open_goals))
      .def_property_readonly("is_grounded", of_engine(&Engine::is_grounded))
      .def_property_readonly("expansions", of_engine(&Engine::expansions));
  module.def("worker_names", &worker_names, py::arg("optimal") = false);
  module.def("estimates", &estimates);
  module.def("try_optimal_methods", &try_methods);
  module.def("goals_out_of_reach", &goals_out_of_reach);
}

}  // namespace sofai
