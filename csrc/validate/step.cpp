#include "validate/step.h"

#include <stdexcept>

namespace sofai {

std::variant<State, Diagnosis> apply_step(Validator& validator, Successors& successors,
                                          std::string_view text, Deadline& deadline) {
  validator.reader.read(text, deadline);
  const Plan& plan = validator.reader.plan();
  const bool is_flawed = validator.reader.flaw().has_value();
  if (plan.size() + is_flawed != 1) throw std::length_error("expected exactly one step");
  if (!is_flawed && successors.is_applicable(plan, 0)) {
    State next;
    successors.apply(plan, 0, next);
    return next;
  }
  // Leave the validator as a plan that fails at its first step would, had it started here.
  validator.world = successors.world();
  validator.fault.reset();
  if (!is_flawed) {
    const Action& action = plan.bind(validator.task, 0, validator.binding);
    validator.world.apply(action, validator.binding, validator.change);
  }
  Verdict verdict{};
  verdict.failed_step = 1;
  return diagnose(validator, verdict, deadline);
}

}  // namespace sofai
