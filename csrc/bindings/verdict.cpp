#include "bindings/verdict.h"

#include <structmember.h>

#include <cmath>

namespace sofai {
namespace {

// `_native.Scored`, the base class of sofai.pddl.Verdict.
struct Scored {
  PyObject header;
  PyObject *task, *plan, *diagnosis;
  double seconds, tolerance;
  Verdict verdict;
};

const Verdict& verdict_of(PyObject* self) { return reinterpret_cast<Scored*>(self)->verdict; }

PyObject* construct(PyTypeObject* kind, PyObject* arguments, PyObject*) {
  PyObject *task, *plan;
  int valid;
  Py_ssize_t failed_step;
  double correctness, value, seconds = Deadline::kNever, tolerance = kDefaultTolerance;
  if (!PyArg_ParseTuple(arguments, "OU(pndd)|dd", &task, &plan, &valid, &failed_step, &correctness,
                        &value, &seconds, &tolerance)) {
    return nullptr;
  }
  const Verdict verdict{valid != 0, 0, static_cast<std::size_t>(failed_step), correctness, value};
  return make_verdict(reinterpret_cast<PyObject*>(kind), task, plan, verdict, seconds, tolerance);
}

void destroy_verdict(PyObject* self) {
  const Scored& scored = *reinterpret_cast<Scored*>(self);
  release(self, {scored.task, scored.plan, scored.diagnosis});
}

PyObject* get_valid(PyObject* self, void*) { return PyBool_FromLong(verdict_of(self).valid); }

PyObject* get_failed_step(PyObject* self, void*) {
  const std::size_t step = verdict_of(self).failed_step;
  return step ? PyLong_FromSize_t(step) : Py_NewRef(Py_None);
}

PyObject* get_correctness(PyObject* self, void*) {
  return PyFloat_FromDouble(verdict_of(self).correctness);
}

PyObject* get_value(PyObject* self, void*) {
  const Verdict& verdict = verdict_of(self);
  const bool known = verdict.valid && !std::isnan(verdict.value);
  return known ? PyFloat_FromDouble(verdict.value) : Py_NewRef(Py_None);
}

}  // namespace

PyObject* make_verdict(PyObject* kind, PyObject* task, PyObject* plan, const Verdict& verdict,
                       double seconds, double tolerance) {
  auto* type = reinterpret_cast<PyTypeObject*>(kind);
  PyObject* self = type->tp_alloc(type, 0);
  if (!self) return nullptr;
  if (PyType_IS_GC(type)) PyObject_GC_UnTrack(self);  // nothing that it holds can lead back to it
  Scored& scored = *reinterpret_cast<Scored*>(self);
  scored.task = Py_NewRef(task);
  scored.plan = Py_NewRef(plan);
  scored.seconds = seconds;
  scored.tolerance = tolerance;
  scored.verdict = verdict;
  return self;
}

PyObject* score_of(const Verdict& verdict) {
  return Py_BuildValue("Ondd", verdict.valid ? Py_True : Py_False,
                       static_cast<Py_ssize_t>(verdict.failed_step), verdict.correctness,
                       verdict.value);
}

py::object scored_type() {
  static PyGetSetDef fields[] = {
      {"valid", get_valid, nullptr, "Whether every step applies and the goal is reached.", nullptr},
      {"failed_step", get_failed_step, nullptr,
       "The first step that cannot be applied, from 1. None when every step applies.", nullptr},
      {"correctness", get_correctness, nullptr,
       "Satisfied goals / goals, in the state that the plan's applicable prefix reaches.", nullptr},
      {"value", get_value, nullptr,
       "A valid plan's `:metric`, or else its length or its makespan. None if invalid or "
       "undefined.",
       nullptr},
      {"_score", [](PyObject* self, void*) { return score_of(verdict_of(self)); }, nullptr, nullptr,
       nullptr},
      {}};
  static PyMemberDef members[] = {
      {"_task", T_OBJECT, offsetof(Scored, task), READONLY, nullptr},
      {"_plan", T_OBJECT, offsetof(Scored, plan), READONLY, nullptr},
      {"_time_limit", T_DOUBLE, offsetof(Scored, seconds), READONLY, nullptr},
      {"_tolerance", T_DOUBLE, offsetof(Scored, tolerance), READONLY, nullptr},
      {"_diagnosis", T_OBJECT, offsetof(Scored, diagnosis), 0, nullptr},
      {}};
  static constexpr inquiry kTruth = [](PyObject* self) -> int { return verdict_of(self).valid; };
  static PyType_Slot slots[] = {{Py_tp_new, reinterpret_cast<void*>(construct)},
                                {Py_tp_dealloc, reinterpret_cast<void*>(destroy_verdict)},
                                {Py_nb_bool, reinterpret_cast<void*>(kTruth)},
                                {Py_tp_getset, fields},
                                {Py_tp_members, members},
                                {}};
  static PyType_Spec spec = {"sofai._native.Scored", sizeof(Scored), 0,
                             Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
  return checked(PyType_FromSpec(&spec));
}

}  // namespace sofai
