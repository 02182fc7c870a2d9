#include "ground/ground_task.h"

namespace sofai {

GroundTask::GroundTask(Deadline& deadline)
    : facts(deadline),
      atoms(deadline),
      initial_facts(deadline),
      goal(deadline),
      steps(deadline),
      preconditions(deadline),
      effect_starts(deadline, 1, EffectId(0)),
      conditions(deadline),
      adds(deadline),
      deletes(deadline),
      updates(deadline),
      costs(deadline),
      heads(deadline),
      bodies(deadline),
      strata(deadline) {}

bool GroundTask::is_strips() const {
  const auto is_set_by_effects = [](const Fact& fact) { return fact.is_set_by_effects(); };
  return costs.size() == operator_count() && updates.item_count() == 0 &&
         std::all_of(facts.begin(), facts.end(), is_set_by_effects);
}

void GroundTask::add_operator(StepRow step, Span<FactId> precondition) {
  assert(costs.size() > effect_starts.back());
  assert(conditions[effect_starts.back()].empty());
  steps.push_back(step);
  preconditions.push_back(precondition);
  effect_starts.push_back(costs.next_id());
}

void GroundTask::add_effect(Span<FactId> condition, Span<FactId> added, Span<FactId> deleted,
                            Span<GroundUpdate> updated, double cost) {
  assert(cost >= 0);
  conditions.push_back(condition);
  adds.push_back(added);
  deletes.push_back(deleted);
  updates.push_back(updated);
  costs.push_back(cost);
}

bool GroundTask::is_step(OperatorId op, const Plan& plan, std::size_t index) const {
  const StepRow step = steps[op];
  const Span<ObjectId> arguments = plan.arguments(index);
  return action_in(step) == plan.action(index) &&
         std::equal(arguments.begin(), arguments.end(), step.begin() + 1);
}

Plan GroundTask::plan_of(const Path& path) const {
  Plan plan;
  for (const OperatorId op : path) plan.add(steps[op]);
  return plan;
}

}  // namespace sofai
