// What the bindings share. They hold no planning logic.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

#include "pddl/task.h"
#include "sim/successors.h"
#include "validate/diagnosis.h"
#include "validate/timed_plan.h"

// Ids stay in C++. Python gets plain numbers, so handing it an id must not compile.
template <class Kind>
class pybind11::detail::type_caster<sofai::Id<Kind>>;

namespace sofai {

namespace py = pybind11;

// Keeps one idle scratch object, so that a thread which calls again and again allocates nothing.
template <class T>
class Spare {
 public:
  ~Spare() { delete idle_.load(); }

  auto borrow(const Task& task, Deadline& deadline) {
    // One that an exception has stopped may be half changed, or hold all the memory that there was.
    const auto give_back = [this, exceptions = std::uncaught_exceptions()](T* item) {
      delete (std::uncaught_exceptions() > exceptions ? item : idle_.exchange(item));
    };
    T* item = idle_.exchange(nullptr);
    return std::unique_ptr<T, decltype(give_back)>(item ? item : new T(task, deadline), give_back);
  }

 private:
  std::atomic<T*> idle_{nullptr};
};

// The Python class `_native.Task`: a task, and the scratch space that its callers reuse.
struct SharedTask : std::enable_shared_from_this<SharedTask> {
  explicit SharedTask(Task parsed) : task(std::move(parsed)) {}

  // The sequential forms of temporal/one_step.h and relaxation/optimistic.h, each made on first
  // use. A sequential task is its own. The last two are those of execution/forms.h, and a task that
  // is not under way is its own. One that is has the planning form of its settled form, and the
  // optimistic form of its resumed form.
  //
  // A task that needs compiling has the two forms of compile/compile.h, and any other is its own.
  // It has the settled form of its compiled form, and the others of its plain form. Only that of
  // continuous change has an optimistic form of its own.
  enum Form { kOneStep, kPlanning, kOptimistic, kSettled, kResumed, kPlain, kCompiled, kForms };
  std::shared_ptr<SharedTask> in_form(Form form, Deadline deadline = Deadline()) const;
  std::shared_ptr<SharedTask> if_made(Form form) const;  // or null

  const Task task;
  mutable Spare<Validator> validator;
  mutable Spare<Successors> successors;

 private:
  mutable std::mutex forms_mutex_;
  mutable std::shared_ptr<SharedTask> forms_[kForms];
};

using TaskClass = py::class_<SharedTask, std::shared_ptr<SharedTask>>;

// The Python class `_native.Plan`: steps that apply one after another in a task, which it keeps
// alive. It can be made and read without the GIL.
class TaskPlan {
 public:
  // `value` is that of the validator's verdict. Without it, it is worked out on first use.
  TaskPlan(const SharedTask& shared, Plan steps, std::optional<double> value = {})
      : owner_(shared.shared_from_this()), steps_(std::move(steps)), value_(value) {}
  // A plan of a temporal task.
  TaskPlan(const SharedTask& shared, TimedPlan plan, double value)
      : owner_(shared.shared_from_this()),
        steps_(std::move(plan.steps)),
        timings_(std::move(plan.timings)),
        value_(value) {}

  const SharedTask& owner() const { return *owner_; }
  const Plan& steps() const { return steps_; }
  const std::vector<Timing>& timings() const { return timings_; }
  // Throws if the plan belongs to another task, in which its numbers would mean something else.
  const Plan& steps_for(const SharedTask& shared) const;
  // The metric after the last step, or the length without one. NaN if undefined. Needs the GIL.
  double value() const;

  // Whether the validator has accepted this timed plan as it is, at all default tolerances.
  bool is_validated = false;

 private:
  std::shared_ptr<const SharedTask> owner_;
  Plan steps_;
  std::vector<Timing> timings_;
  mutable std::optional<double> value_;
};

// A deadline that Ctrl-C also ends. Call it with the GIL.
Deadline interruptible(double seconds);

// Whether checking a plan of `size` steps or bytes is sure to take only microseconds. Giving up
// the GIL would then cost more than it gains.
inline bool is_quick_to_check(const Task& task, std::size_t size) {
  constexpr std::size_t kShortPlan = 4096;
  constexpr std::size_t kFewGoals = 1024;
  return size < kShortPlan && task.goals.size() < kFewGoals && !task.has_quantifiers;
}

// Throws unless it is a number from 0.
double checked_tolerance(double tolerance);

// The UTF-8 of a str, valid while it lives, with a NUL after it.
std::string_view utf8(py::handle text);
// Text that may have been cut in the middle of a character.
py::str decoded(const std::string& text);

// The fields of the stub's `Diagnosis`.
py::dict packed(const Diagnosis& found);

py::list step_texts(const Task& task, const Plan& plan);

void bind_pddl(py::module_& module, TaskClass& task);
void bind_sim(py::module_& module, TaskClass& task);
void bind_plan(py::module_& module, TaskClass& task);
void bind_execution(py::module_& module, TaskClass& task);
void bind_outline(py::module_& module);
void bind_search(py::module_& module);
void bind_model(py::module_& module);
void bind_policy(py::module_& module);
void bind_labels(py::module_& module);

}  // namespace sofai
