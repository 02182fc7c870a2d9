// Verdicts as Python objects, made without pybind11 because its objects cost more than a short
// plan.
#pragma once

#include "bindings/common.h"

namespace sofai {

py::object scored_type();
// A new instance of `kind`, a subclass of scored_type(), or null with a Python error set.
PyObject* make_verdict(PyObject* kind, PyObject* task, PyObject* plan, const Verdict& verdict,
                       double seconds, double tolerance);
PyObject* score_of(const Verdict& verdict);  // a tuple

inline py::object checked(PyObject* result) {
  if (!result) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

// Frees an instance of a heap type, and what it holds.
inline void release(PyObject* self, std::initializer_list<PyObject*> held) {
  for (PyObject* each : held) Py_XDECREF(each);
  PyTypeObject* type = Py_TYPE(self);
  type->tp_free(self);
  Py_DECREF(type);
}

void bind_judge(py::module_& module, TaskClass& task);

}  // namespace sofai
