#include "lifted/lookahead.h"

#include <numeric>

namespace sofai::lifted {

Lookahead::Lookahead(Cursor& cursor, Deadline& deadline)
    : cursor_(cursor), deadline_(deadline), achievers_(cursor.task), joins_(achievers_.count()) {}

Plan Lookahead::follow(const datalog::RelaxedPlan& plan) {
  Plan taken;
  const auto is_done = [&](std::uint32_t step) {
    deadline_.tick(4);
    const auto purpose = plan.purposes[step];
    if (cursor_.has(purpose.atom) == purpose.truth) return true;
    if (!cursor_.try_step(plan.steps.action(step), plan.steps.arguments(step))) {
      return take_step_for(purpose, taken);
    }
    taken.add(plan.steps, step);
    return true;
  };
  std::vector<std::uint32_t> left(plan.steps.size()), passed_over;
  std::iota(left.begin(), left.end(), 0);
  while (true) {
    passed_over.clear();
    for (const std::uint32_t step : left) {
      if (!is_done(step)) passed_over.push_back(step);
    }
    if (passed_over.size() == left.size()) return taken;
    left.swap(passed_over);
  }
}

bool Lookahead::take_step_for(datalog::RelaxedPlan::Purpose purpose, Plan& taken) {
  const auto take = [&](const Achievers::Achiever& achiever) {
    const Action& action = cursor_.task.actions[achiever.action];
    std::optional<Join>& join = joins_[achiever.number];
    if (!join) {
      Query query = Query::of(action);
      query.given = achiever.bound;
      join = cursor_.matcher.join_for(query);
    }
    if (!cursor_.matcher.each_step(achiever.action, *join, binding_, [] { return true; }))
      return false;
    const Span<ObjectId> arguments(binding_.data(), action.parameters.size());
    if (!cursor_.try_step(achiever.action, arguments)) return false;
    taken.add(achiever.action, arguments.begin(), arguments.size());
    return true;
  };
  return achievers_.each(purpose.atom, purpose.truth, binding_, deadline_, take);
}

}  // namespace sofai::lifted
