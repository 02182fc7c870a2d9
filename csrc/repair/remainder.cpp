#include "repair/remainder.h"

namespace sofai {
namespace {

// The goals that are plain facts, false at first, and made true by no conditional effect.
FlatMap<char> open_goals(const Task& task) {
  FlatMap<char> open;
  const auto has_nested_effect = [](const Action& action) { return !action.effect.nested.empty(); };
  if (std::any_of(task.actions.begin(), task.actions.end(), has_nested_effect)) return open;
  open.reserve(task.goals.size());
  for (const Condition& goal : task.goals) {
    if (goal.kind != Condition::kAtom || goal.negated) continue;
    if (goal.atom.source != Source::kFluent || task.initial_set.contains(goal.atom.base)) continue;
    open[goal.atom.base] = 1;
  }
  return open;
}

// The places at which the rest of the plan could begin, from the last to the first. The step there
// applies, and each open goal has a step from there on that adds it.
std::vector<std::size_t> possible_starts(const Plan& plan, Validator& validator,
                                         Deadline& deadline) {
  Binding& binding = validator.binding;
  validator.world.set_deadline(deadline);
  validator.world.reset();
  FlatMap<char> open = open_goals(validator.task);
  std::vector<std::size_t> starts;
  if (open.size() == 0) starts.push_back(plan.size());
  for (std::size_t step = plan.size(); step-- > 0;) {
    deadline.tick(2);
    const Action& action = plan.bind(validator.task, step, binding);
    for (const Pattern& add : action.effect.adds) open.erase(add.ground(binding));
    if (open.size() > 0 || !validator.world.holds(action.precondition, binding)) continue;
    starts.push_back(step);
  }
  return starts;
}

}  // namespace

OldPlan read_old_plan(PlanReader& reader, std::string_view text, Deadline& deadline) {
  OldPlan old;
  while (true) {
    reader.read(text, deadline);
    const Plan& part = reader.plan();
    if (old.steps.size() == 0) {
      old.steps = part;
    } else {
      for (std::size_t step = 0; step < part.size(); ++step) old.steps.add(part, step);
    }
    for (std::size_t step = 0; step < part.size(); ++step)
      old.timings.push_back(reader.timing_of(step));
    const std::optional<Flaw>& flaw = reader.flaw();
    if (!flaw) return old;
    const bool is_outdated = flaw->kind == Flaw::kUnknownObject || flaw->kind == Flaw::kWrongType;
    if (!is_outdated && !old.unreadable) old.unreadable = flaw->text;
    const std::size_t end = flaw->text.data() + flaw->text.size() - text.data();
    text.remove_prefix(std::max<std::size_t>(end, 1));
  }
}

std::optional<Remainder> valid_remainder(Validator& validator, const Plan& plan,
                                         Deadline& deadline) {
  const std::optional<Metric>& metric = validator.task.metric;
  const double sign = metric && !metric->minimize ? -1 : 1;
  std::optional<Remainder> best;
  for (const std::size_t start : possible_starts(plan, validator, deadline)) {
    Plan suffix;
    deadline.tick(plan.size() - start);
    for (std::size_t step = start; step < plan.size(); ++step) suffix.add(plan, step);
    const Verdict verdict = validator.check(suffix, deadline);
    if (!verdict.valid || (best && !(sign * verdict.value < sign * best->value))) continue;
    best = {std::move(suffix), verdict.value};
    if (!metric || validator.task.total_cost) break;  // more steps cost no less
  }
  return best;
}

}  // namespace sofai
