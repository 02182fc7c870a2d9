#include "ground/ground_task.h"

namespace sofai {

GroundTask::GroundTask(Deadline& deadline)
    : facts(deadline),
      atoms(deadline),
      initial_facts(deadline),
      goal(deadline),
      steps(deadline),
      preconditions(deadline),
      effect_starts(deadline, 1, 0),
      conditions(deadline),
      adds(deadline),
      deletes(deadline),
      updates(deadline),
      costs(deadline),
      heads(deadline),
      bodies(deadline),
      strata(deadline) {}

void GroundTask::add_operator(Span<std::uint32_t> step, Span<FactId> precondition) {
  steps.push_back(step);
  preconditions.push_back(precondition);
  effect_starts.push_back(costs.size());
}

void GroundTask::add_effect(Span<FactId> condition, Span<FactId> added, Span<FactId> deleted,
                            Span<GroundUpdate> updated, double cost) {
  conditions.push_back(condition);
  adds.push_back(added);
  deletes.push_back(deleted);
  updates.push_back(updated);
  costs.push_back(cost);
}

bool GroundTask::is_step(OperatorId op, const Plan& plan, std::size_t index) const {
  const Span<std::uint32_t> step = steps[op];
  const Span<ObjectId> arguments = plan.arguments(index);
  return step[0] == plan.action(index) &&
         std::equal(arguments.begin(), arguments.end(), step.begin() + 1);
}

Plan GroundTask::plan_of(const Path& path) const {
  Plan plan;
  for (const OperatorId op : path) {
    const Span<std::uint32_t> step = steps[op];
    plan.add(step[0], step.begin() + 1, step.size() - 1);
  }
  return plan;
}

}  // namespace sofai
