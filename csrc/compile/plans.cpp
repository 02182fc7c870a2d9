// with_bookkeeping and without_bookkeeping, of compile/compile.h.
#include "compile/compile.h"
#include "validate/validator.h"

namespace sofai {

Plan with_bookkeeping(const Task& compiled, const Plan& plan, Deadline& deadline) {
  const Compilation& compilation = *compiled.compilation;
  const Task& task = *compilation.source;
  std::vector<Monitor::Violation> violations;
  Validator validator(task, deadline);
  validator.monitor.log = &violations;
  validator.check(plan, deadline);
  Plan whole;
  for (const Monitor::Violation& violation : violations) {
    if (!violation.constraint) continue;
    const ActionId waiver = compilation.waivers[violation.constraint - task.constraints.data()];
    if (waiver != kNone) whole.add(waiver, violation.objects.data(), violation.objects.size());
  }
  for (std::size_t step = 0; step < plan.size(); ++step) {
    whole.add(plan, step);
    if (compilation.observer != kNone) whole.add(compilation.observer, nullptr, 0);
  }
  return whole;
}

Plan without_bookkeeping(const Task& task, const Plan& plan) {
  Plan own;
  for (std::size_t step = 0; step < plan.size(); ++step) {
    if (plan.action(step) < task.actions.size()) own.add(plan, step);
  }
  return own;
}

}  // namespace sofai
