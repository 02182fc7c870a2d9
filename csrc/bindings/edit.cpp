#include "bindings/edit.h"

#include "pddl/editor.h"
#include "pddl/object_fluents.h"
#include "pddl/writer.h"

namespace sofai {
namespace {

[[noreturn]] void refuse(const char* expected, py::handle found) {
  constexpr std::size_t kMostShown = 80;
  const py::object shown = py::repr(found)[py::slice(0, kMostShown, 1)];
  throw EditError(std::string(expected) + ", not " + std::string(utf8(shown)));
}

bool is_sequence(py::handle item) { return PyTuple_Check(item.ptr()) || PyList_Check(item.ptr()); }

// A lone surrogate, which UTF-8 cannot hold, becomes a character that is in no name.
std::string text_of(py::handle text) {
  if (PyUnicode_IS_ASCII(text.ptr())) return std::string(utf8(text));
  return py::bytes(text.attr("encode")("utf-8", "replace"));
}

std::string name_of(py::handle item) {
  if (!PyUnicode_Check(item.ptr())) refuse("a name is a str", item);
  return text_of(item);
}

NamedAtom words_of(py::handle item, const char* expected) {
  if (!is_sequence(item)) refuse(expected, item);
  NamedAtom words;
  words.reserve(py::len(item));
  for (const py::handle word : item) {
    if (!PyUnicode_Check(word.ptr())) refuse(expected, item);
    words.push_back(text_of(word));
  }
  return words;
}

NamedAtom atom_of(py::handle item, Deadline& deadline) {
  if (PyUnicode_Check(item.ptr())) return named_atom(text_of(item), deadline);
  return words_of(item, "a fact or a function is text or a tuple of names");
}

std::vector<NamedAtom> atoms_of(const py::iterable& items, Deadline& deadline) {
  std::vector<NamedAtom> atoms;
  for (const py::handle item : items) atoms.push_back(atom_of(item, deadline));
  return atoms;
}

Goal goal_of(py::handle item, Deadline& deadline) {
  if (PyUnicode_Check(item.ptr())) return text_of(item);
  if (is_sequence(item) && py::len(item) == 2 && py::str("not").equal(item[py::int_(0)])) {
    return NamedLiteral{atom_of(py::object(item[py::int_(1)]), deadline), true};
  }
  return NamedLiteral{words_of(item, "a goal is text, a tuple of names or (\"not\", fact)"), false};
}

std::vector<std::string> constraints_of(py::handle items) {
  std::vector<std::string> texts;
  for (const py::handle item : items) {
    if (!PyUnicode_Check(item.ptr())) {
      refuse("a constraint is text such as \"(always (safe))\"", item);
    }
    texts.push_back(text_of(item));
  }
  return texts;
}

double number_of(py::handle item, const char* expected = "a function's value is a number") {
  const double number = PyFloat_AsDouble(item.ptr());
  if (number == -1 && PyErr_Occurred()) {
    PyErr_Clear();
    refuse(expected, item);
  }
  return number;
}

std::string object_of(py::handle item) {
  if (item.is_none()) return std::string(kUndefinedWord);
  if (!PyUnicode_Check(item.ptr())) refuse("an object fluent's value is a name or None", item);
  return text_of(item);
}

NamedChange change_of(py::handle item, const TaskEditor& editor, Deadline& deadline) {
  if (PyUnicode_Check(item.ptr())) return named_change(text_of(item), deadline);
  const auto is_headed = [&](const char* word, std::size_t size) {
    return is_sequence(item) && py::len(item) == size && py::str(word).equal(item[py::int_(0)]);
  };
  const auto part = [&](int index) { return py::object(item[py::int_(index)]); };
  if (is_headed("not", 2)) return {atom_of(part(1), deadline), NamedChange::kDelete};
  if (!is_headed("=", 3)) return {atom_of(item, deadline), NamedChange::kAdd};
  const NamedAtom function = atom_of(part(1), deadline);
  if (!editor.is_object_fluent(function))
    return {function, NamedChange::kAssign, number_of(part(2))};
  return {function, NamedChange::kAssignObject, 0, object_of(part(2))};
}

// What is None stays as it is.
void edit_clock(TaskEditor& editor, const py::kwargs& clock, Deadline& deadline) {
  constexpr const char* kTime = "a time is a number";
  const auto given = [&](const char* name) {
    return clock.contains(name) && !clock[name].is_none();
  };
  const auto parts_of = [](py::handle item, std::size_t size, const char* expected) {
    if (!is_sequence(item) || py::len(item) != size) refuse(expected, item);
    return py::tuple(py::reinterpret_borrow<py::object>(item));
  };
  if (given("clock_of")) editor.take_clock_of(clock["clock_of"].cast<const SharedTask&>().task);
  if (given("time")) editor.set_time(number_of(clock["time"], kTime));
  if (given("timed")) {
    std::vector<NamedTimedLiteral> literals;
    for (const py::handle item : clock["timed"]) {
      const py::tuple parts =
          parts_of(item, 2, "a timed literal is a pair such as (10, \"(open)\")");
      literals.push_back({number_of(parts[0], kTime), change_of(parts[1], editor, deadline)});
    }
    editor.set_timed_literals(literals);
  }
  if (given("running")) {
    std::vector<NamedRunningStep> steps;
    for (const py::handle item : clock["running"]) {
      const py::tuple parts = parts_of(item, 3, "a running step is (step, start, end)");
      steps.push_back(
          {atom_of(parts[0], deadline), number_of(parts[1], kTime), number_of(parts[2], kTime)});
    }
    editor.set_running(steps);
  }
}

std::shared_ptr<SharedTask> derive(const SharedTask& base, const State* state,
                                   const py::iterable& add, const py::iterable& remove,
                                   const py::dict& values, const py::object& goals,
                                   const py::dict& add_objects, const py::iterable& remove_objects,
                                   const py::object& metric, double seconds,
                                   const py::kwargs& more) {
  Deadline deadline = interruptible(seconds);
  TaskEditor editor(base.task, deadline);
  if (state) editor.set_state(*state);
  for (const auto& [name, type] : add_objects) editor.add_object(name_of(name), name_of(type));
  for (const py::handle name : remove_objects) editor.remove_object(name_of(name));
  // The facts and the values may include the marks of these constraints.
  if (more.contains("constraints")) editor.set_constraints(constraints_of(more["constraints"]));
  for (const NamedAtom& fact : atoms_of(add, deadline)) editor.add_fact(fact);
  for (const NamedAtom& fact : atoms_of(remove, deadline)) editor.remove_fact(fact);
  for (const auto& [key, value] : values) {
    const NamedAtom function = atom_of(key, deadline);
    if (editor.is_object_fluent(function)) {
      editor.set_object_value(function, object_of(value));
    } else {
      editor.set_value(function, number_of(value));
    }
  }
  if (!goals.is_none()) {
    std::vector<Goal> all;
    for (const py::handle goal : goals) all.push_back(goal_of(goal, deadline));
    editor.set_goals(all);
  }
  if (!metric.is_none()) editor.set_metric(text_of(metric));
  if (!more.empty()) edit_clock(editor, more, deadline);
  py::gil_scoped_release released;
  return std::make_shared<SharedTask>(with_object_fluents_updated(editor.finish(), deadline));
}

State adopt_state(const SharedTask& shared, const SharedTask& owner, const State& state) {
  return adopted(shared.task, owner.task, state);
}

py::tuple state_names(const SharedTask& shared, const State& state) {
  const NamedState names = named(shared.task, state);
  return py::make_tuple(names.facts, names.values);
}

State named_state(const SharedTask& shared, decltype(NamedState::facts) facts,
                  decltype(NamedState::values) values) {
  return numbered(shared.task, {std::move(facts), std::move(values)});
}

Py_ssize_t state_hash(const SharedTask& shared, const State& state) {
  return static_cast<Py_ssize_t>(hash_by_names(shared.task, state) >> 1);
}

void require_type(const SharedTask& shared, const py::object& name) {
  find_type(shared.task, name_of(name));
}

}  // namespace

void bind_edit(TaskClass& task) {
  task.def("derive", &derive)
      .def("goal_texts", [](const SharedTask& self) { return goal_texts(self.task); })
      .def("constraint_texts", [](const SharedTask& self) { return constraint_texts(self.task); })
      .def("require_type", &require_type)
      .def("adopt_state", &adopt_state)
      .def("state_names", &state_names)
      .def("named_state", &named_state)
      .def("state_hash", &state_hash);
}

}  // namespace sofai
