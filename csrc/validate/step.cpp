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
    if (!validator.task.constraints.empty()) {
      return state_with_marks(validator, successors.state(), plan, deadline);
    }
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

State state_with_marks(Validator& validator, State state, const Plan& plan, Deadline& deadline) {
  const Task& task = validator.task;
  World& world = validator.world;
  Monitor& monitor = validator.monitor;
  Change& change = validator.change;
  world.set_deadline(deadline);
  world.load(state);
  monitor.begin(deadline);
  for (std::size_t step = 0; step < plan.size(); ++step) {
    world.predict(plan.bind(task, step, validator.binding), validator.binding, change);
    monitor.before_step(deadline);
    world.commit(change);
    monitor.after_step(monitor.symbols_changed_by(plan.action(step)), deadline);
    advance(task, State(state), change, state);
  }
  Change marks;
  for (const Atom mark : monitor.changed_marks) {
    if (task.symbols[task.symbol_of(mark)].is_function()) {
      marks.values.emplace_back(mark, world.value(mark));
    } else {
      (world.has(mark) ? marks.adds : marks.deletes).push_back(mark);
    }
  }
  advance(task, State(state), marks, state);
  return state;
}

bool meets_constraints(Validator& validator, const State& state, Deadline& deadline) {
  validator.world.set_deadline(deadline);
  validator.world.load(state);
  validator.monitor.begin(deadline);
  const Monitor::Conclusion conclusion = validator.monitor.conclude(deadline);
  return conclusion.met == conclusion.hard;
}

}  // namespace sofai
