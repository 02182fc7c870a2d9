#include "sim/plan_cost.h"

#include "sim/world.h"

namespace sofai {

double cost_of_plan(const Task& task, const Plan& plan, Deadline& deadline) {
  if (!task.metric) return plan.size();
  World world(task, deadline);
  world.reset();
  Binding binding{};
  Change change;
  for (std::size_t step = 0; step < plan.size(); ++step) {
    world.predict(plan.bind(task, step, binding), binding, change);
    world.commit(change);
  }
  return task.metric->minimize ? world.plan_value() : -world.plan_value();
}

}  // namespace sofai
