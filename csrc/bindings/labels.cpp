#include "bindings/solve.h"
#include "bindings/tensors.h"
#include "labels/miniatures.h"
#include "labels/subproblems.h"
#include "labels/teacher.h"
#include "pddl/analysis.h"
#include "policy/plain_goals.h"
#include "training/trainer.h"

namespace sofai {
namespace {

std::unique_ptr<StateSpace> expand(const SharedTask& shared, double seconds, std::size_t memory_cap,
                                   std::size_t most_steps) {
  const Deadline deadline = interruptible(seconds);
  std::shared_ptr<MemoryBudget> memory = memory_within_solve(memory_cap);
  py::gil_scoped_release released;
  return std::make_unique<StateSpace>(shared.task, deadline, std::move(memory), most_steps);
}

std::optional<double> compute_costs(StateSpace& space, const SharedTask& shared, double seconds) {
  const Deadline deadline = interruptible(seconds);
  py::gil_scoped_release released;
  if (!space.covers(shared.task)) return std::nullopt;
  space.compute_costs(shared.task, deadline);
  return space.cost_to_goal(shared.task.initial);
}

State state_at(const StateSpace& space, std::size_t index) {
  if (index >= space.size()) throw py::index_error();
  State state;
  space.unpack(StateId(index), state);
  return state;
}

// The Python class `_native.Examples`. Threads label without the GIL, and store with it.
struct SharedExamples {
  // Keeps the examples that label(teacher, deadline) makes.
  template <class Labelling>
  void add(const SharedTask& shared, std::uint64_t seed, double seconds, const Labelling& label) {
    Deadline deadline = interruptible(seconds);
    const bool is_advised = draws.fraction() < advice_share;
    Layout drawn = layout;
    drawn.looks_ahead = lookahead_share > 0 && draws.fraction() < lookahead_share;
    std::optional<py::gil_scoped_release> released(std::in_place);
    Encoder encoder(shared.task, Shape(shared.task, deadline), drawn, deadline);
    encoder.set_advised(is_advised ? AdviceDemand::kIfCheap : AdviceDemand::kNone);
    Teacher teacher(encoder, seed);
    label(teacher, deadline);
    released.reset();
    sizes = encoder.sizes;
    for (Example& example : teacher.examples) examples.add(std::move(example));
  }

  Layout layout;
  Examples examples;
  Encoder::Sizes sizes{};
  double advice_share = 0, lookahead_share = 0;
  Random draws{0};
};

// Some examples of each of several pools, by their indexes.
using Draw = std::vector<std::pair<const SharedExamples*, std::vector<std::size_t>>>;

std::vector<const Example*> examples_in(const Draw& draw) {
  std::vector<const Example*> examples;
  for (const auto& [pool, indexes] : draw) {
    for (const std::size_t index : indexes) {
      if (index >= pool->examples.size()) throw py::index_error();
      examples.push_back(&pool->examples[index]);
    }
  }
  if (examples.empty()) throw py::value_error("a batch needs an example");
  return examples;
}

void label_walks(SharedExamples& self, const SharedTask& shared, StateSpace& space,
                 std::size_t count, double noise, double scatter, std::uint64_t seed) {
  self.add(shared, seed, Deadline::kNever,
           [&](Teacher& teacher, Deadline&) { teacher.label_walks(space, count, noise, scatter); });
}

void label_mistakes(SharedExamples& self, StateSpace& space, const TaskPlan& walk,
                    std::size_t count) {
  self.add(walk.owner(), 0, Deadline::kNever, [&](Teacher& teacher, Deadline&) {
    teacher.label_mistakes(space, walk.steps(), count);
  });
}

void label_plan(SharedExamples& self, const TaskPlan& plan, std::size_t first, std::size_t count,
                std::uint64_t seed, double seconds) {
  self.add(plan.owner(), seed, seconds, [&](Teacher& teacher, Deadline& deadline) {
    teacher.label_plan(plan.steps(), first, count, deadline);
  });
}

void label_dead_end(SharedExamples& self, const TaskPlan& walk, const TaskPlan& detour) {
  self.add(walk.owner(), 0, Deadline::kNever, [&](Teacher& teacher, Deadline&) {
    teacher.label_dead_end(walk.steps(), detour.steps_for(walk.owner()));
  });
}

py::dict tensors_of(const SharedExamples& self, std::size_t index) {
  if (index >= self.examples.size()) throw py::index_error();
  const Example& example = self.examples[index];
  py::dict result = Tensors(example.encoding.levels.size()).of(example.encoding, self.sizes);
  result["labels"] = py::array({example.labels.size(), std::size_t{3}}, &example.labels[0].optimal);
  return result;
}

std::unique_ptr<Trainer> new_trainer(const SharedExamples& pool, std::array<std::size_t, 5> widths,
                                     std::uint64_t seed, std::string_view kernel) {
  if (pool.examples.size() == 0) throw py::value_error("a trainer needs an example");
  const auto [layers, width, hidden, summary, message] = widths;
  return std::make_unique<Trainer>(Architecture{layers, width, hidden, summary, message},
                                   pool.sizes, seed, kernel_named(kernel));
}

double train(Trainer& trainer, const Draw& draw, std::size_t exact, double learning_rate) {
  const std::vector<const Example*> batch = examples_in(draw);
  py::gil_scoped_release released;
  const double loss = trainer.differentiate(batch, exact);
  trainer.descend(learning_rate);
  return loss;
}

// By name: the shape, and the values as little-endian floats.
template <Network Trainer::* kWhich>
py::dict named_weights(Trainer& trainer) {
  py::dict result;
  for (const Weights& weights : weights_of(trainer.*kWhich, trainer.sizes)) {
    std::vector<float> values;
    for (std::size_t row = 0; row < std::max<std::size_t>(weights.rows, 1); ++row) {
      for (std::size_t column = 0; column < weights.columns; ++column)
        values.push_back(weights.at(row, column));
    }
    const py::tuple shape = weights.rows == 0
                                ? py::tuple(py::make_tuple(weights.columns))
                                : py::tuple(py::make_tuple(weights.rows, weights.columns));
    const py::bytes bytes(reinterpret_cast<const char*>(values.data()),
                          values.size() * sizeof(float));
    result[py::str(weights.name)] = py::make_tuple(shape, bytes);
  }
  return result;
}

std::unique_ptr<SubproblemMaker> new_subproblem_maker(const SharedTask& shared, double share,
                                                      std::uint64_t seed, double seconds) {
  const Deadline deadline = interruptible(seconds);
  py::gil_scoped_release released;
  return std::make_unique<SubproblemMaker>(shared.task, share, seed, deadline);
}

std::shared_ptr<SharedTask> subproblem(const SubproblemMaker& maker, std::size_t goals,
                                       std::size_t spare, std::uint64_t seed, double seconds) {
  Deadline deadline = interruptible(seconds);
  py::gil_scoped_release released;
  return std::make_shared<SharedTask>(maker.subproblem(goals, spare, seed, deadline));
}

std::shared_ptr<SharedTask> miniature_of(const SharedTask& shared, std::size_t size,
                                         std::uint64_t seed, double seconds) {
  Deadline deadline = interruptible(seconds);
  py::gil_scoped_release released;
  return std::make_shared<SharedTask>(miniature(shared.task, size, seed, deadline));
}

std::shared_ptr<SharedTask> plain_goals(std::shared_ptr<SharedTask> shared, double seconds) {
  Deadline deadline = interruptible(seconds);
  py::gil_scoped_release released;
  const std::unique_ptr<Task> plain = with_plain_goals(shared->task, deadline);
  return plain ? std::make_shared<SharedTask>(std::move(*plain)) : shared;
}

std::shared_ptr<SharedTask> with_one_goal(const SharedTask& shared, std::size_t index) {
  Task task = shared.task;
  task.goals = {shared.task.goals.at(index)};
  find_features(task);
  return std::make_shared<SharedTask>(std::move(task));
}

py::dict kinds_by_name(const SharedTask& shared) {
  Deadline deadline = interruptible(Deadline::kNever);
  const std::vector<std::uint64_t> kinds = object_kinds(shared.task, deadline);
  py::dict result;
  for (ObjectId object = 0; object < kinds.size(); ++object)
    result[py::str(shared.task.object_names[object])] = kinds[object];
  return result;
}

}  // namespace

void bind_labels(py::module_& module) {
  py::class_<StateSpace>(module, "StateSpace")
      .def(py::init(&expand), py::keep_alive<1, 2>())
      .def("compute_costs", &compute_costs)
      .def("steps", &StateSpace::steps)
      .def("__getitem__", &state_at)
      .def("__len__", &StateSpace::size);
  py::class_<SharedExamples>(module, "Examples")
      .def(py::init([](const Layout& layout, std::size_t capacity) {
        return SharedExamples{layout, Examples(capacity)};
      }))
      .def("label_walks", &label_walks)
      .def("label_mistakes", &label_mistakes)
      .def("label_dead_end", &label_dead_end)
      .def("label_plan", &label_plan)
      .def("sizes",
           [](const SharedExamples& self) {
             const auto [features, relations, parameters, traits] = self.sizes;
             return py::make_tuple(features, relations, parameters, traits);
           })
      .def_readwrite("advice_share", &SharedExamples::advice_share)
      .def_readwrite("lookahead_share", &SharedExamples::lookahead_share)
      .def("has_dead_ends",
           [](const SharedExamples& self) { return self.examples.has_dead_ends(); })
      .def("__getitem__", &tensors_of)
      .def("__len__", [](const SharedExamples& self) { return self.examples.size(); });
  py::class_<Trainer>(module, "Trainer")
      .def(py::init(&new_trainer))
      .def("step", &train)
      .def("weights", &named_weights<&Trainer::network>)
      .def("mean_weights", &named_weights<&Trainer::mean>)
      .def("gradient", &named_weights<&Trainer::gradient>);
  py::class_<SubproblemMaker>(module, "SubproblemMaker")
      .def(py::init(&new_subproblem_maker))
      .def("has_targets", &SubproblemMaker::has_targets)
      .def("subproblem", &subproblem);
  module.def("miniature", &miniature_of);
  module.def("plain_goals", &plain_goals);
  module.def("with_one_goal", &with_one_goal);
  module.def("object_kinds", &kinds_by_name);
}

}  // namespace sofai
