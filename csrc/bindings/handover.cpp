// What decides whether an outside planner gets a task, and the task as it gets it.
#include "bindings/solve.h"
#include "handover/costs.h"
#include "handover/rewrite.h"

namespace sofai {
namespace {

py::tuple survey_of(const SharedTask& shared, double seconds) {
  const Task& task = shared.task;
  Deadline deadline = interruptible(seconds);
  const bool only_counters = has_only_counters(task);
  const Costs costs = only_counters ? find_costs(task, deadline) : Costs();
  return py::make_tuple(only_counters, costs.obstacle, costs.largest,
                        recurses_through_forall(task, deadline), negates_derived_predicate(task));
}

std::pair<std::string, std::string> rewritten(const SharedTask& shared, const std::string& numbers,
                                              bool goal_as_action, double seconds) {
  NumberForm wanted = NumberForm::kAsWritten;
  if (numbers == "none") wanted = NumberForm::kNone;
  if (numbers == "whole-costs") wanted = NumberForm::kWholeCosts;
  Deadline deadline = interruptible(seconds);
  const std::shared_ptr<MemoryBudget> memory = memory_within_solve(MemoryBudget::kUnlimited);
  py::gil_scoped_release released;
  const Task& task = shared.in_form(SharedTask::kSettled, deadline)->task;
  return counted_in(*memory,
                    [&] { return write_rewritten(task, wanted, goal_as_action, deadline); });
}

}  // namespace

void bind_handover(TaskClass& task) {
  task.def("survey", &survey_of).def("write_rewritten", &rewritten);
}

}  // namespace sofai
