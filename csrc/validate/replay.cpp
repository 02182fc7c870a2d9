#include "validate/replay.h"

#include "pddl/printer.h"
#include "validate/hybrid_diagnosis.h"

namespace sofai {
namespace {

// What a change that is about to be made does.
Replay::Outcome outcome_of(const Validator& validator, const Change& change, Deadline& deadline) {
  const Printer printer(validator.task);
  Replay::Outcome outcome;
  auto& [deletes, adds, assignments] = outcome;
  for (const Atom atom : change.deletes) {
    // An assignment to an object fluent deletes all values, of which it had at most one.
    const Symbol& symbol = validator.task.symbols[validator.task.symbol_of(atom)];
    if (symbol.role == Symbol::kObjectFluent && !validator.world.has(atom)) continue;
    deletes.push_back(printer.atom(atom));
  }
  for (const Atom atom : change.adds) adds.push_back(printer.atom(atom));
  for (const auto& [fluent, kind, amount] : change.assignments) {
    assignments.emplace_back(printer.atom(fluent), validator.world.value(fluent), amount,
                             Update::kWords[kind]);
  }
  deadline.tick(32 * (deletes.size() + adds.size() + assignments.size()));
  return outcome;
}

// Such as "(move a b) - start", as VAL writes it.
std::string event_text(const Validator& validator, const Event& event) {
  if (event.kind == Event::kLiteral) return "Timed initial literal action";
  const Plan& plan = validator.reader.plan();
  const ActionId action = plan.action(event.index);
  const std::string step =
      Printer(validator.task).step(action, plan.arguments(event.index).begin());
  if (!validator.task.actions[action].is_durative) return step;
  return step + (event.kind == Event::kStart ? " - start" : " - end");
}

Replay replay_timed(const Task& task, std::string_view text, double tolerance, Deadline& deadline) {
  Replay result;
  Validator validator(task, deadline);
  std::map<Atom, double> moved;  // the values before the time that has passed
  double now = 0;
  const auto note_time_passed = [&] {
    std::vector<Replay::Assignment> updates;
    for (const auto& [fluent, old] : std::exchange(moved, {})) {
      const double value = rounded_for_reading(validator.world.value(fluent));
      updates.emplace_back(Printer(task).atom(fluent), rounded_for_reading(old), value, "assign");
    }
    if (updates.empty()) return;
    result.interludes.emplace_back(result.outcomes.size(), now, "",
                                   Replay::Outcome{{}, {}, updates});
  };
  validator.run.observer = [&](const Change& change) {
    note_time_passed();
    result.outcomes.push_back(outcome_of(validator, change, deadline));
  };
  validator.run.dynamics_observer = [&](double time, const Occurrence& event,
                                        const Change& change) {
    now = rounded_for_reading(time);
    if (event.schema) {
      note_time_passed();
      result.interludes.emplace_back(result.outcomes.size(), now, text_of(task, event),
                                     outcome_of(validator, change, deadline));
      return;
    }
    for (const Value& each : change.values)
      moved.emplace(each.first, validator.world.value(each.first));
  };
  validator.check(text, deadline, tolerance);
  note_time_passed();
  for (const Span<Event> events : validator.run.happenings()) {
    deadline.tick(32 * events.size());
    auto& [time, texts] = result.happenings.emplace_back();
    time = events[0].time;
    for (const Event& event : events) texts.push_back(event_text(validator, event));
  }
  return result;
}

}  // namespace

Replay replay(Validator& validator, std::string_view text, double tolerance, Deadline& deadline) {
  validator.reader.read(text, deadline);
  if (validator.task.is_temporal || validator.reader.has_simultaneous_steps(tolerance)) {
    return replay_timed(validator.task, text, tolerance, deadline);
  }
  const Printer printer(validator.task);
  const Plan& plan = validator.reader.plan();
  World& world = validator.world;
  Change& change = validator.change;
  world.set_deadline(deadline);
  world.reset();
  Replay result;
  for (std::size_t step = 0; step < plan.size(); ++step) {
    deadline.tick(32);
    result.happenings.push_back(
        {step + 1.0, {printer.step(plan.action(step), plan.arguments(step).begin())}});
  }
  for (std::size_t step = 0; step < plan.size(); ++step) {
    const Action& action = plan.bind(validator.task, step, validator.binding);
    if (!world.holds(action.precondition, validator.binding) ||
        !world.predict(action, validator.binding, change)) {
      break;
    }
    result.outcomes.push_back(outcome_of(validator, change, deadline));
    world.commit(change);
  }
  return result;
}

}  // namespace sofai
