// What the calls of one solve share: the model of its task, and one budget for memory.
#pragma once

#include "bindings/common.h"
#include "model/task_model.h"

namespace sofai {

// Call all of these with the GIL.

// A budget that also counts against that of the solve in progress, if there is one.
std::shared_ptr<MemoryBudget> memory_within_solve(std::size_t cap);

// What the validator may use in the solve in progress, or null outside any.
std::shared_ptr<MemoryBudget> memory_of_validator();

// The model of a sequential task. That of the solve in progress has the solve's memory, and any
// other is new, and has `memory_cap` within that.
std::shared_ptr<TaskModel> model_of(const SharedTask& sequential, std::size_t memory_cap);

// As `shared.in_form`, and other threads run while it is made.
std::shared_ptr<SharedTask> form_without_gil(const SharedTask& shared, SharedTask::Form form,
                                             const Deadline& deadline);

void bind_solve(py::module_& module);

}  // namespace sofai
