#include "bindings/common.h"
#include "bindings/explain.h"
#include "bindings/hybrid.h"
#include "bindings/llm.h"
#include "bindings/repair.h"
#include "bindings/solve.h"
#include "pddl/syntax.h"

namespace sofai {

void bind_agent(py::module_& module);
void bind_footprints(TaskClass& task);
void bind_handover(TaskClass& task);

namespace {

// The context variable `_native.stop_event`. It lives as long as the process.
py::handle stop_event;

bool is_stop_set() {
  const py::object event = stop_event.attr("get")(py::none());
  return !event.is_none() && event.attr("is_set")().cast<bool>();
}

}  // namespace

Deadline interruptible(double seconds) {
  if (!(seconds >= 0)) {
    throw std::length_error("the time limit must be a number of seconds from 0, not " +
                            std::string(py::str(py::float_(seconds))));
  }
  return Deadline(seconds, [] {
    py::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (is_stop_set()) throw OutOfTime();
  });
}

double checked_tolerance(double tolerance) {
  if (tolerance >= 0 && std::isfinite(tolerance)) return tolerance;
  throw std::length_error("the tolerance must be a number from 0, not " +
                          std::string(py::str(py::float_(tolerance))));
}

std::string_view utf8(py::handle text) {
  Py_ssize_t size;
  const char* data = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (!data) throw py::error_already_set();
  return {data, static_cast<std::size_t>(size)};
}

py::str decoded(const std::string& text) {
  return py::reinterpret_steal<py::str>(PyUnicode_DecodeUTF8(text.data(), text.size(), "replace"));
}

// One buffer serves all steps, where a Printer would make a string for each word.
py::list step_texts(const Task& task, const Plan& plan) {
  std::string text;
  py::list texts(plan.size());
  for (std::size_t step = 0; step < plan.size(); ++step) {
    text.assign(1, '(');
    text += task.action_names[plan.action(step)];
    for (const ObjectId object : plan.arguments(step)) {
      text += ' ';
      text += task.object_names[object];
    }
    text += ')';
    PyList_SET_ITEM(texts.ptr(), step, py::str(text).release().ptr());
  }
  return texts;
}

namespace {

template <class... Arguments>
void raise(const char* name, const Arguments&... arguments) {
  const py::object kind = py::module_::import("sofai.errors").attr(name);
  py::set_error(kind, kind(arguments...));
}

void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const ParseError& error) {
    raise("ParseError", decoded(error.what()), decoded(error.file), error.line, error.column);
  } catch (const OutOfTime& error) {
    raise("OutOfTime", error.what());
  } catch (const std::length_error& error) {
    raise("InputError", decoded(error.what()));
  }
}

}  // namespace
}  // namespace sofai

PYBIND11_MODULE(_native, module) {
  pybind11::register_local_exception_translator(sofai::translate);
  sofai::stop_event = PyContextVar_New("sofai_stop_event", nullptr);
  if (!sofai::stop_event) throw pybind11::error_already_set();
  module.attr("stop_event") = sofai::stop_event;
  sofai::TaskClass task(module, "Task");
  sofai::bind_pddl(module, task);
  sofai::bind_handover(task);
  sofai::bind_sim(module, task);
  sofai::bind_plan(module, task);
  sofai::bind_execution(module, task);
  sofai::bind_footprints(task);
  sofai::bind_repair(task);
  sofai::bind_outline(module);
  sofai::bind_llm(module);
  sofai::bind_agent(module);
  sofai::bind_solve(module);
  sofai::bind_search(module);
  sofai::bind_hybrid(module);
  sofai::bind_explain(module);
  sofai::bind_model(module);
  sofai::bind_policy(module);
  sofai::bind_labels(module);
}
