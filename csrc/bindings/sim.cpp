#include "bindings/common.h"
#include "bindings/verdict.h"
#include "pddl/clock.h"
#include "pddl/object_fluents.h"
#include "pddl/printer.h"
#include "pddl/tables.h"
#include "sim/walk.h"
#include "validate/replay.h"
#include "validate/step.h"
#include "validate/violations.h"

namespace sofai {
namespace {

using namespace py::literals;

py::list unmet_list(const std::vector<Unmet>& all) {
  // In the order of Unmet::Kind.
  static constexpr const char* kKinds[] = {"true", "false", "all", "any", "formula", "derived"};
  py::list result;
  for (const Unmet& unmet : all) {
    result.append(
        py::make_tuple(kKinds[unmet.kind], unmet.text, unmet.values, unmet_list(unmet.parts)));
  }
  return result;
}

py::dict explain(SharedTask& shared, const py::str& plan, double seconds, double tolerance) {
  const std::string_view text = utf8(plan);
  Deadline deadline = interruptible(seconds);
  Diagnosis found;
  {
    py::gil_scoped_release released;
    const auto validator = shared.validator.borrow(shared.task, deadline);
    found = diagnose_with_violations(*validator, text, tolerance, deadline);
  }
  return packed(found);
}

auto outcomes(SharedTask& shared, const py::str& plan, double seconds, double tolerance) {
  const std::string_view text = utf8(plan);
  Deadline deadline = interruptible(seconds);
  py::gil_scoped_release released;
  Replay found = replay(*shared.validator.borrow(shared.task, deadline), text, tolerance, deadline);
  return std::tuple(std::move(found.happenings), std::move(found.outcomes),
                    std::move(found.interludes));
}

// Runs work(successors, deadline) in `state`, without the GIL.
template <class Work>
auto in_state(SharedTask& shared, const State& state, double seconds, Work work) {
  Deadline deadline = interruptible(seconds);
  py::gil_scoped_release released;
  const auto successors = shared.successors.borrow(shared.task, deadline);
  successors->set_deadline(deadline);
  successors->enter(state);
  return work(*successors, deadline);
}

py::list applicable(SharedTask& shared, const State& state, double seconds) {
  const auto work = [](Successors& successors, Deadline&) { return successors.applicable(); };
  try {
    return step_texts(shared.task, in_state(shared, state, seconds, work));
  } catch (const std::bad_alloc&) {
    throw std::length_error("too many actions are applicable in this state to list them");
  }
}

std::variant<State, Diagnosis> try_step(SharedTask& shared, const State& state, const py::str& step,
                                        double seconds) {
  const std::string_view text = utf8(step);
  return in_state(shared, state, seconds, [&](Successors& successors, Deadline& deadline) {
    return apply_step(*shared.validator.borrow(shared.task, deadline), successors, text, deadline);
  });
}

// The next state, or the diagnosis of why there is none.
py::object apply_text(SharedTask& shared, const State& state, const py::str& step, double seconds) {
  auto result = try_step(shared, state, step, seconds);
  if (const auto* fault = std::get_if<Diagnosis>(&result)) return packed(*fault);
  return py::cast(std::get<State>(std::move(result)));
}

State end_of_plan(SharedTask& shared, const TaskPlan& plan, double seconds) {
  const State& initial = shared.task.initial;
  return in_state(shared, initial, seconds, [&](Successors& successors, Deadline& deadline) {
    const Plan& steps = plan.steps_for(shared);
    if (shared.task.constraints.empty()) return state_after(successors, initial, steps);
    return state_with_marks(*shared.validator.borrow(shared.task, deadline), initial, steps,
                            deadline);
  });
}

bool is_goal(SharedTask& shared, const State& state, double seconds) {
  return in_state(shared, state, seconds, [&](Successors& successors, Deadline& deadline) {
    return successors.is_goal() &&
           (shared.task.constraints.empty() ||
            meets_constraints(*shared.validator.borrow(shared.task, deadline), state, deadline));
  });
}

State end_of_random_walk(SharedTask& shared, std::size_t length, std::uint64_t seed,
                         double seconds) {
  const State& initial = shared.task.initial;
  return in_state(shared, initial, seconds, [&](Successors& successors, Deadline&) {
    return random_walk(successors, initial, length, seed);
  });
}

std::vector<std::string> facts(const SharedTask& shared, const State& state) {
  const Printer printer(shared.task);
  std::vector<std::string> texts;
  for (const auto* atoms : {&shared.task.static_facts, &state.facts}) {
    for (const Atom atom : *atoms) {
      const Symbol& symbol = shared.task.symbols[shared.task.symbol_of(atom)];
      if (symbol.role != Symbol::kObjectFluent) texts.push_back(printer.atom(atom));
    }
  }
  return texts;
}

py::dict values(const SharedTask& shared, const State& state) {
  const Printer printer(shared.task);
  py::dict result;
  for (const auto* all : {&shared.task.static_values, &state.values}) {
    for (const auto& [atom, value] : *all) {
      if (is_table(shared.task.symbols[shared.task.symbol_of(atom)])) continue;
      result[py::str(printer.atom(atom))] = value;
    }
  }
  for (const Symbol& symbol : shared.task.symbols) {
    if (symbol.role != Symbol::kObjectFluent) continue;
    const bool is_static = symbol.source == Source::kStatic;
    for (const Atom atom : atoms_of(symbol, is_static ? shared.task.static_facts : state.facts)) {
      const Pattern fact = ground_pattern(shared.task, atom);
      result[py::str(printer.text(without_value(fact)))] = printer.object(fact.terms.back().index);
    }
  }
  return result;
}

}  // namespace

py::dict packed(const Diagnosis& found) {
  py::list violations;
  for (const auto& [name, text, time] : found.violations) {
    violations.append(py::make_tuple(name, text, time));
  }
  return py::dict(
      "violations"_a = violations, "cause"_a = found.cause, "step"_a = decoded(found.step),
      "line"_a = found.line, "detail"_a = decoded(found.detail), "hint"_a = found.hint,
      "precondition"_a = unmet_list(found.precondition), "goals"_a = unmet_list(found.goals),
      "time"_a = found.time, "moment"_a = found.moment);
}

void bind_sim(py::module_& module, TaskClass& task) {
  py::class_<State>(module, "State")
      .def(
          "__eq__", [](const State& a, const State& b) { return a == b; }, py::is_operator())
      .def("__hash__",
           [](const State& state) { return static_cast<Py_ssize_t>(hash_of(state) >> 1); });
  bind_judge(module, task);
  task.def("explain", &explain)
      .def("replay", &outcomes)
      .def("initial_state", [](const SharedTask& shared) { return shared.task.initial; })
      .def("applicable", &applicable)
      .def("apply", &apply_text)
      .def("state_after", &end_of_plan)
      .def("random_walk", &end_of_random_walk)
      .def("is_goal", &is_goal)
      .def("facts", &facts)
      .def("values", &values);
}

}  // namespace sofai
