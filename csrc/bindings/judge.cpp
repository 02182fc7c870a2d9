// Task.validate. A short plan is checked in less time than pybind11 takes to dispatch a call, or
// Python to enter a function, so this one method uses CPython's interface directly.
#include "bindings/verdict.h"
#include "validate/batch.h"

namespace sofai {
namespace {

// The plan as a str that can be encoded in UTF-8. A str and a list of str are handled here, and
// only other forms go through Python's `plan_text`.
py::object text_of(py::handle plan, py::handle plan_text) {
  static PyObject* const kNewline = PyUnicode_InternFromString("\n");
  PyObject* const given = plan.ptr();
  const auto text = py::reinterpret_steal<py::object>(
      PyList_CheckExact(given) ? PyUnicode_Join(kNewline, given) : Py_NewRef(given));
  if (text && PyUnicode_CheckExact(text.ptr()) && PyUnicode_AsUTF8AndSize(text.ptr(), nullptr)) {
    return text;
  }
  PyErr_Clear();
  return plan_text(plan);
}

Verdict check(SharedTask& shared, py::handle plan, double seconds, double tolerance) {
  const std::string_view text = utf8(plan);
  const Task& task = shared.task;
  Deadline deadline = interruptible(seconds);
  if (is_quick_to_check(task, text.size())) {
    return shared.validator.borrow(task, deadline)->check(text, deadline, tolerance);
  }
  py::gil_scoped_release released;
  return shared.validator.borrow(task, deadline)->check(text, deadline, tolerance);
}

// `_native.Judge`, the base class of sofai.pddl.Task.
struct Judge {
  PyObject header;
  SharedTask* shared;
  PyObject* owner;      // the `_native.Task` that keeps `shared` alive
  PyObject* kind;       // the class sofai.pddl.Verdict
  PyObject* plan_text;  // the function of that name
};

void attach(const py::object& owner, const py::object& self, const py::type& kind,
            const py::object& plan_text) {
  Judge& judge = *reinterpret_cast<Judge*>(self.ptr());
  if (judge.shared) throw py::type_error("a task is initialised only once");
  judge.shared = owner.cast<SharedTask*>();
  judge.owner = Py_NewRef(owner.ptr());
  judge.kind = Py_NewRef(kind.ptr());
  judge.plan_text = Py_NewRef(plan_text.ptr());
}

void destroy_judge(PyObject* self) {
  const Judge& judge = *reinterpret_cast<Judge*>(self);
  release(self, {judge.owner, judge.kind, judge.plan_text});
}

PyObject* validate(PyObject* self, PyObject* const* arguments, Py_ssize_t count,
                   PyObject* keywords) try {
  const Judge& judge = *reinterpret_cast<Judge*>(self);
  PyObject* plan = count > 0 ? arguments[0] : nullptr;
  double seconds = Deadline::kNever, tolerance = kDefaultTolerance;
  bool wrong = count > 1 || !judge.shared;
  for (Py_ssize_t index = 0; keywords && index < PyTuple_GET_SIZE(keywords); ++index) {
    const std::string_view name = utf8(PyTuple_GET_ITEM(keywords, index));
    if (name == "time_limit" || name == "tolerance") {
      const double number = PyFloat_AsDouble(arguments[count + index]);
      if (number == -1 && PyErr_Occurred()) return nullptr;
      if (name == "time_limit") seconds = number;
      if (name == "tolerance") tolerance = checked_tolerance(number);
    } else {
      wrong |= name != "plan" || plan;
      plan = arguments[count + index];
    }
  }
  if (wrong || !plan)
    throw py::type_error("expected validate(plan, *, time_limit=inf, tolerance=0.001)");
  const py::object text = text_of(plan, judge.plan_text);
  const Verdict verdict = check(*judge.shared, text, seconds, tolerance);
  return make_verdict(judge.kind, self, text.ptr(), verdict, seconds, tolerance);
} catch (const std::exception&) {
  // Thrown again inside a bound function, it passes through the usual translators.
  const py::cpp_function again(
      [thrown = std::current_exception()] { std::rethrow_exception(thrown); });
  return PyObject_CallNoArgs(again.ptr());
}

py::object judge_type() {
  static PyMethodDef methods[] = {
      {"validate", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(validate)),
       METH_FASTCALL | METH_KEYWORDS,
       "validate($self, /, plan, *, time_limit=1e999, tolerance=0.001)\n--\n\n"
       "Judge a plan, given as text or as a list of steps. A bad plan is never an exception."},
      {}};
  static PyType_Slot slots[] = {
      {Py_tp_dealloc, reinterpret_cast<void*>(destroy_judge)}, {Py_tp_methods, methods}, {}};
  static PyType_Spec spec = {"sofai._native.Judge", sizeof(Judge), 0,
                             Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
  return checked(PyType_FromSpec(&spec));
}

py::list judge_many(const SharedTask& shared, const py::type& kind, const py::object& plan_text,
                    const py::object& task, const py::tuple& plans, std::size_t threads,
                    double seconds, double tolerance) {
  Deadline deadline = interruptible(seconds);
  checked_tolerance(tolerance);
  std::vector<py::object> held;
  std::vector<std::string_view> texts;
  held.reserve(plans.size());
  texts.reserve(plans.size());
  for (const py::handle plan : plans) {
    deadline.tick(16);
    held.push_back(text_of(plan, plan_text));
    texts.push_back(utf8(held.back()));
  }
  std::vector<Verdict> verdicts;
  {
    py::gil_scoped_release released;
    verdicts = check_all(shared.task, texts, threads, tolerance, deadline);
  }
  py::list result(verdicts.size());
  for (std::size_t index = 0; index < verdicts.size(); ++index) {
    PyObject* made = make_verdict(kind.ptr(), task.ptr(), held[index].ptr(), verdicts[index],
                                  seconds, tolerance);
    PyList_SET_ITEM(result.ptr(), index, checked(made).release().ptr());
  }
  return result;
}

}  // namespace

void bind_judge(py::module_& module, TaskClass& task) {
  module.attr("Scored") = scored_type();
  module.attr("Judge") = judge_type();
  task.def("attach", &attach).def("judge_many", &judge_many);
}

}  // namespace sofai
