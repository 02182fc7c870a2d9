#include "bindings/common.h"
#include "bindings/edit.h"
#include "compile/compile.h"
#include "execution/forms.h"
#include "pddl/fact_hashes.h"
#include "pddl/parser.h"
#include "pddl/writer.h"
#include "relaxation/optimistic.h"
#include "sim/least_cost.h"
#include "temporal/one_step.h"
#include "validate/violations.h"

namespace sofai {
namespace {

std::shared_ptr<SharedTask> parse(const py::str& domain, const py::str& problem,
                                  std::string domain_file, std::string problem_file,
                                  double seconds) {
  const Text first{std::move(domain_file), utf8(domain)};
  const Text second{std::move(problem_file), utf8(problem)};
  Deadline deadline = interruptible(seconds);
  py::gil_scoped_release released;
  return std::make_shared<SharedTask>(parse_task(first, second, deadline));
}

py::tuple named_atom(const Task& task, Atom atom) {
  const Symbol& symbol = task.symbols[task.symbol_of(atom)];
  py::tuple names(1 + symbol.types.size());
  names[0] = py::str(symbol.name);
  for (std::size_t index = 0; index < symbol.types.size(); ++index) {
    names[index + 1] = py::str(task.object_names[symbol.argument(atom, index)]);
  }
  return names;
}

py::list named_facts(const SharedTask& shared, const State& state) {
  py::list facts;
  for (const auto* atoms : {&shared.task.static_facts, &state.facts}) {
    for (const Atom atom : *atoms) facts.append(named_atom(shared.task, atom));
  }
  return facts;
}

py::object literal_goals(const SharedTask& shared) {
  py::list literals;
  for (const Condition& goal : shared.task.goals) {
    if (goal.kind != Condition::kAtom) return py::none();
    literals.append(py::make_tuple(named_atom(shared.task, goal.atom.base), goal.negated));
  }
  return std::move(literals);
}

py::dict object_types(const SharedTask& shared) {
  const Task& task = shared.task;
  py::dict types;
  for (const auto [object, type] : task.object_declarations) {
    if (object >= task.constant_count)
      types[py::str(task.object_names[object])] = task.type_names[type];
  }
  return types;
}

py::tuple packed_fact_hashes(const SharedTask& shared) {
  const auto packed = [](const std::vector<std::uint64_t>& hashes) {
    return py::bytes(reinterpret_cast<const char*>(hashes.data()),
                     sizeof(std::uint64_t) * hashes.size());
  };
  const FactHashes hashes = fact_hashes(shared.task);
  return py::make_tuple(packed(hashes.initial), packed(hashes.goals));
}

py::list warnings(const SharedTask& shared) {
  py::list texts;
  for (const std::string& warning : shared.task.warnings) texts.append(decoded(warning));
  return texts;
}

const char* metric(const SharedTask& shared) {
  if (!shared.task.metric) return nullptr;  // Python's None
  return shared.task.metric->minimize ? "minimize" : "maximize";
}

// Runs write(task, deadline) without the GIL.
template <auto write>
auto written(const SharedTask& shared, double seconds) {
  Deadline deadline = interruptible(seconds);
  py::gil_scoped_release released;
  return write(shared.task, deadline);
}

template <SharedTask::Form form>
std::shared_ptr<SharedTask> in_form(const SharedTask& shared, double seconds) {
  return shared.in_form(form, interruptible(seconds));
}

std::shared_ptr<SharedTask> strict_form(const SharedTask& shared, bool only_goals, double seconds) {
  Deadline deadline = interruptible(seconds);
  std::optional<Task> strict = strict_task(shared.task, only_goals, deadline);
  return strict ? std::make_shared<SharedTask>(std::move(*strict)) : nullptr;
}

py::dict counts(const SharedTask& shared) {
  using namespace py::literals;
  const Task& task = shared.task;
  const auto is_hard = [](const Constraint& constraint) { return constraint.is_hard(); };
  const std::size_t hard = std::count_if(task.constraints.begin(), task.constraints.end(), is_hard);
  return py::dict("actions"_a = task.actions.size(), "goals"_a = task.goals.size() + hard,
                  "fluents"_a = task.initial.facts.size() + task.initial.values.size(),
                  "predicates"_a = task.symbols.size(), "objects"_a = task.object_names.size());
}

}  // namespace

// The lock is not held while a form is made, since the deadline may wait for the GIL.
std::shared_ptr<SharedTask> SharedTask::in_form(Form form, Deadline deadline) const {
  static constexpr decltype(&one_step_task) kMakers[] = {
      one_step_task, planning_task, optimistic_task, settled_task,
      resumed_task,  plain_task,    compiled_task};
  if (const auto known = if_made(form)) return known;
  std::shared_ptr<SharedTask> made;
  if (task.is_hybrid && form == kOptimistic) {
    made = std::make_shared<SharedTask>(optimistic_task(resumed_task(task, deadline), deadline));
  } else if (task.needs_compiling() && form < kPlain) {
    made = in_form(form == kSettled ? kCompiled : kPlain, deadline)->in_form(form, deadline);
  } else if (task.is_under_way() && (form == kPlanning || form == kOptimistic)) {
    made = in_form(form == kPlanning ? kSettled : kResumed, deadline)->in_form(form, deadline);
  } else {
    made = std::make_shared<SharedTask>(kMakers[form](task, deadline));
  }
  const std::lock_guard lock(forms_mutex_);
  if (!forms_[form]) forms_[form] = std::move(made);
  return forms_[form];
}

std::shared_ptr<SharedTask> SharedTask::if_made(Form form) const {
  const bool is_needless =
      form >= kPlain || (form >= kSettled ? !task.is_under_way() : !task.is_temporal);
  const bool is_its_own = is_needless && !task.needs_compiling();
  if (is_its_own) return std::const_pointer_cast<SharedTask>(shared_from_this());
  const std::lock_guard lock(forms_mutex_);
  return forms_[form];
}

void bind_pddl(py::module_& module, TaskClass& task) {
  using Self = const SharedTask&;
  module.attr("MAX_TEXT_BYTES") = kMaxTextBytes;
  module.attr("DEFAULT_TOLERANCE") = kDefaultTolerance;
  module.attr("VAL_TOLERANCE") = kValTolerance;
  task.def(py::init(&parse))
      .def("domain_name", [](Self self) { return self.task.domain_name; })
      .def("problem_name", [](Self self) { return self.task.problem_name; })
      .def("domain_digest", [](Self self) { return self.task.domain_digest; })
      .def("is_temporal", [](Self self) { return self.task.is_temporal; })
      .def("one_step_form", &in_form<SharedTask::kOneStep>, py::arg("seconds") = Deadline::kNever)
      .def("planning_form", &in_form<SharedTask::kPlanning>, py::arg("seconds") = Deadline::kNever)
      .def("has_constraints", [](Self self) { return has_constraints(self.task); })
      .def("needs_compiling", [](Self self) { return self.task.needs_compiling(); })
      .def("compiled_form", &in_form<SharedTask::kCompiled>)
      .def("strict_form", &strict_form)
      .def("is_exact_form", [](Self self) { return self.task.compilation->is_exact; })
      .def("settled_form", &in_form<SharedTask::kSettled>)
      .def("resumed_form", &in_form<SharedTask::kResumed>)
      .def("features", [](Self self) { return self.task.features; })
      .def("action_names", [](Self self) { return self.task.action_names.all(); })
      .def("object_names", [](Self self) { return self.task.object_names.all(); })
      .def("object_types", &object_types)
      .def("warnings", &warnings)
      .def("metric", &metric)
      .def("least_cost", [](Self self) { return least_cost(self.task); })
      .def("counts", &counts)
      .def("named_facts", &named_facts)
      .def("literal_goals", &literal_goals)
      .def("fact_hashes", &packed_fact_hashes)
      .def("write_problem", &written<write_problem>);
  bind_edit(task);
}

}  // namespace sofai
