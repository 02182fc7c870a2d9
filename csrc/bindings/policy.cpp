// Decoding with a model.
#include "bindings/common.h"
#include "bindings/solve.h"
#include "policy/decoder.h"
#include "policy/guide.h"
#include "sim/shorten.h"

namespace sofai {
namespace {

// The Python class `_native.Rollout`.
struct TaskRollout : Rollout {
  TaskRollout(const SharedTask& shared, Rollout rollout)
      : Rollout(std::move(rollout)), task_plan(shared, std::move(plan)) {}

  TaskPlan task_plan;
};

// The Python class `_native.Decoder`.
struct TaskDecoder {
  TaskDecoder(std::shared_ptr<SharedTask> shared, const Shape& shape, std::shared_ptr<Model> model)
      : shared(shared),
        model(model),
        memory(memory_within_solve(MemoryBudget::kUnlimited)),
        decoder(shared->task, model_of(*shared, MemoryBudget::kUnlimited), shape, *model) {}

  std::shared_ptr<SharedTask> shared;
  std::shared_ptr<Model> model;
  std::shared_ptr<MemoryBudget> memory;
  Decoder decoder;
};

// A method of Decoder as a Python method that runs without the GIL.
template <class... Arguments>
auto without_gil(Rollout (Decoder::*method)(Arguments...)) {
  return [method](TaskDecoder& self, Arguments... arguments) {
    py::gil_scoped_release released;
    const auto decode = [&] { return (self.decoder.*method)(arguments...); };
    return TaskRollout(*self.shared, counted_in(*self.memory, decode));
  };
}

// The Python class `_native.Guide`, through which a model's scores can be inspected.
struct TaskGuide {
  TaskGuide(std::shared_ptr<SharedTask> shared, std::shared_ptr<Model> model)
      : shared(shared),
        model(model),
        deadline(interruptible(Deadline::kNever)),
        guide(shared->task, *model, deadline) {}

  py::list rank(const State& state, const std::vector<ObjectId>& focus) {
    for (const ObjectId object : focus) {
      if (object >= shared->task.object_names.size()) throw py::index_error("no such object");
    }
    const Guide::Ranking& ranking = guide.rank(state, focus);
    const py::list steps = step_texts(shared->task, ranking.steps);
    py::list ranked;
    for (std::size_t index = 0; index < steps.size(); ++index) {
      const Score score = ranking.scores[index];
      ranked.append(py::make_tuple(steps[index], score.optimal, score.lasting));
    }
    return ranked;
  }

  py::tuple roll_out(const State& state, std::size_t most_steps) {
    const Guide::Walk walk = guide.roll_out(state, {}, most_steps);
    return py::make_tuple(step_texts(shared->task, walk.steps), walk.best_length, walk.solved);
  }

  std::shared_ptr<SharedTask> shared;
  std::shared_ptr<Model> model;
  Deadline deadline;
  Guide guide;
};

TaskPlan shortened(const TaskPlan& plan, double seconds) {
  const Deadline deadline = interruptible(seconds);
  std::optional<py::gil_scoped_release> released(std::in_place);
  Plan steps = shorten(plan.owner().task, plan.steps(), deadline);
  released.reset();
  return TaskPlan(plan.owner(), std::move(steps));
}

}  // namespace

void bind_policy(py::module_& module) {
  py::class_<TaskRollout>(module, "Rollout")
      .def_property_readonly("plan", [](const TaskRollout& self) { return self.task_plan; })
      .def_readonly("solved", &TaskRollout::solved)
      .def_readonly("out_of_time", &TaskRollout::out_of_time)
      .def_readonly("goals_met", &TaskRollout::goals_met)
      .def_readonly("progress", &TaskRollout::progress)
      .def_readonly("confidence", &TaskRollout::confidence);
  py::class_<TaskDecoder>(module, "Decoder")
      .def(py::init<std::shared_ptr<SharedTask>, const Shape&, std::shared_ptr<Model>>())
      .def("set_time_limit", [](TaskDecoder& self,
                                double seconds) { self.decoder.deadline = interruptible(seconds); })
      .def("keep_advice_cheap",
           [](TaskDecoder& self) { self.decoder.most_advice = AdviceDemand::kIfCheap; })
      .def("ground_nothing_large", [](TaskDecoder& self) { self.decoder.ground_nothing_large(); })
      .def("begin_restless", [](TaskDecoder& self) { self.decoder.is_restless_at_once = true; })
      .def("was_advised", [](const TaskDecoder& self) { return self.decoder.was_advised(); })
      .def(
          "prepare",
          [](TaskDecoder& self, bool is_advised) {
            return self.decoder.ranker().encoder.set_advised(is_advised ? self.decoder.most_advice
                                                                        : AdviceDemand::kNone);
          },
          py::call_guard<py::gil_scoped_release>())
      .def("set_temperature",
           [](TaskDecoder& self, double temperature, std::uint64_t seed) {
             self.decoder.ranker().set_temperature(temperature, seed);
           })
      .def("decode", without_gil(&Decoder::decode))
      .def("strategy", [](const TaskDecoder& self) { return self.decoder.strategy_name(); })
      .def("greedy", without_gil(&Decoder::greedy))
      .def("cautious", without_gil(&Decoder::cautious))
      .def("beam", without_gil(&Decoder::beam))
      .def("search", without_gil(&Decoder::search))
      .def("walk",
           [](const TaskDecoder& self) { return TaskPlan(*self.shared, self.decoder.walk()); })
      .def("passes", [](const TaskDecoder& self) { return self.decoder.passes(); })
      .def("multiply_adds",
           [](TaskDecoder& self) { return self.decoder.ranker().multiply_adds(); });
  module.def("shorten", &shortened, py::arg("plan"), py::arg("seconds") = Deadline::kNever);
  py::class_<TaskGuide>(module, "Guide")
      .def(py::init<std::shared_ptr<SharedTask>, std::shared_ptr<Model>>())
      .def("rank", &TaskGuide::rank)
      .def("roll_out", &TaskGuide::roll_out);
}

}  // namespace sofai
