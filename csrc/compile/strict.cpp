// strict_task, of compile/compile.h.
#include "compile/compile.h"
#include "compile/logic.h"
#include "compile/penalties.h"

namespace sofai {
namespace {

using namespace logic;

bool is_soft_goal(const Constraint& constraint) {
  const auto is_at_end = [](const Modality& part) { return part.kind == Modality::kAtEnd; };
  return !constraint.is_hard() &&
         std::all_of(constraint.parts.begin(), constraint.parts.end(), is_at_end);
}

}  // namespace

std::optional<Task> strict_task(const Task& task, bool only_goals, Deadline& deadline) {
  if (std::none_of(task.constraints.begin(), task.constraints.end(), is_soft_goal)) {
    return std::nullopt;
  }
  TaskEditor editor(task, deadline);
  const Penalties penalties(task, editor);
  Task& strict = editor.formulas();
  bool has_soft_goal = false, has_soft_rule = false;
  for (Constraint& constraint : std::exchange(strict.constraints, {})) {
    const bool is_wanted = !constraint.is_hard() && penalties.is_penalised(*constraint.violations);
    if (is_wanted && is_soft_goal(constraint)) {
      has_soft_goal = true;
      for (const Modality& part : constraint.parts) {
        append(strict.goals,
               for_all(constraint.variables, for_all(part.variables, all_of(part.first))));
      }
      continue;
    }
    has_soft_rule |= is_wanted;
    if (is_wanted && !only_goals) constraint.violations.reset();
    strict.constraints.push_back(std::move(constraint));
  }
  if (!has_soft_goal || (!only_goals && !has_soft_rule)) return std::nullopt;
  return editor.finish();
}

}  // namespace sofai
