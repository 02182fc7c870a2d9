#include "execution/forms.h"

#include "execution/progress.h"
#include "pddl/analysis.h"
#include "pddl/clock.h"
#include "pddl/editor.h"
#include "pddl/patterns.h"
#include "temporal/footprints.h"

namespace sofai {
namespace {

double last_end(const Task& task) {
  double end = task.time;
  for (const RunningStep& step : task.running) end = std::max(end, step.end());
  return end;
}

// A metric that counts time is then lower by a constant, which leaves the best plans the same.
void set_clock_back(Task& task) {
  task.running.clear();
  task.just_taken.clear();
  task.origin = std::exchange(task.time, 0);
  for (TimedLiteral& literal : task.timed_literals) {
    literal.time = without_rounding_error(literal.time - task.origin);
  }
  for (PriorUse& use : task.prior_uses) use.time = without_rounding_error(use.time - task.origin);
  find_features(task);
  task.is_temporal = true;
}

PriorUse::Kind kind_of_use(Access::Kind kind, bool is_function) {
  if (kind == Access::kAdd) return is_function ? PriorUse::kIncrease : PriorUse::kAdd;
  if (kind == Access::kDelete) return is_function ? PriorUse::kAssign : PriorUse::kDelete;
  return PriorUse::kRead;
}

Condition holding(const Pattern& flag) {
  Condition condition;
  condition.kind = Condition::kAtom;
  condition.atom = flag;
  return condition;
}

// Adds the conditions that the variables stand for these objects.
void pin(const std::vector<Variable>& variables, const std::vector<ObjectId>& objects,
         Moment moment, std::size_t level, std::vector<Condition>& conditions) {
  for (std::size_t index = 0; index < variables.size(); ++index) {
    Condition& same = conditions.emplace_back();
    same.kind = Condition::kSame;
    same.moment = moment;
    same.level = level;
    same.atom.terms = {{true, variables[index].slot}, {false, objects[index]}};
  }
}

std::vector<Condition> conditions_to_come(const std::vector<Condition>& conditions) {
  std::vector<Condition> later;
  for (const Condition& condition : conditions) {
    if (condition.moment == Moment::kStart || is_duration_constraint(condition)) continue;
    later.push_back(condition);
  }
  return later;
}

Action rest_of(const RunningStep& step, const Task& task, Deadline& deadline) {
  const Action& whole = task.actions[step.action];
  Action rest{whole.parameters, conditions_to_come(whole.precondition), {}, /*is_durative=*/true};
  pin(rest.parameters, step.arguments, Moment::kStart, /*level=*/0, rest.precondition);
  for (const Effect& effect : whole.effect.nested) {
    if (effect.moment == Moment::kEnd && !needs_promise(effect))
      rest.effect.nested.push_back(effect);
  }
  for (const DueEffect& due : step.due_effects.value_or(std::vector<DueEffect>())) {
    Effect& effect = rest.effect.nested.emplace_back(whole.effect.nested[due.effect]);
    effect.conditions = conditions_to_come(effect.conditions);
    pin(effect.variables, due.objects, Moment::kEnd, due.objects.size(), effect.conditions);
  }
  substitute_duration(rest, {Expression::kNumber, step.duration, {}, {}}, deadline);
  Condition& length = rest.precondition.emplace_back();
  length.kind = Condition::kCompare;
  const double left = std::max(without_rounding_error(step.end() - task.time), 0.0);
  length.sides = {{Expression::kDuration, 0, {}, {}}, {Expression::kNumber, left, {}, {}}};
  return rest;
}

bool undoes(const Effect& effect, const Binding& binding, Atom atom, bool truth) {
  const auto has_it = [&](const std::vector<Pattern>& patterns) {
    const auto is_it = [&](const Pattern& pattern) { return pattern.ground(binding) == atom; };
    return std::any_of(patterns.begin(), patterns.end(), is_it);
  };
  return is_unconditional(effect) && has_it(truth ? effect.deletes : effect.adds);
}

// A delete loses against an add of the same step, so any add of that predicate rules it out.
bool is_undone_by_end(const Action& action, const Binding& binding, const Condition& need,
                      Atom atom) {
  bool is_undone = false, may_be_kept = false;
  for (const Effect& effect : action.effect.nested) {
    if (effect.moment != Moment::kEnd) continue;
    is_undone |= undoes(effect, binding, atom, !need.negated);
    each_effect(effect, [&](const Effect& inner) {
      for (const Pattern& add : inner.adds) may_be_kept |= add.symbol == need.atom.symbol;
    });
  }
  return is_undone && (need.negated || !may_be_kept);
}

bool is_undone_before(double time, const Condition& need, Atom atom, const Task& task) {
  Binding binding{};
  for (const TimedLiteral& literal : task.timed_literals) {
    if (literal.time < time && undoes(literal.effect, binding, atom, !need.negated)) return true;
  }
  return std::any_of(task.running.begin(), task.running.end(), [&](const RunningStep& step) {
    return step.end() < time && is_undone_by_end(step.bind(task, binding), binding, need, atom);
  });
}

// Whether a running step lacks what it needs over all already. Every plan is then invalid.
bool is_breached(const Task& task, Deadline& deadline) {
  Validator validator(task, deadline);
  validator.check(Plan(), {}, deadline, kDefaultTolerance, {/*until=*/-1});
  return validator.fault.has_value();
}

bool is_needed_by_an_action(SymbolId symbol, bool truth, const Task& task) {
  bool is_needed = false;
  for (const Action& action : task.actions) {
    each_condition(action.precondition, [&](const Condition& condition) {
      is_needed |= condition.kind == Condition::kAtom && condition.atom.symbol == symbol &&
                   condition.negated != truth;
    });
  }
  return is_needed;
}

bool holds_window(const RunningStep& step, const Task& task) {
  Binding binding{};
  const std::vector<Effect>& effects = step.bind(task, binding).effect.nested;
  const auto is_window = [&](const Pattern& pattern, bool truth) {
    const auto closes_it = [&](const Effect& effect) {
      return effect.moment == Moment::kEnd &&
             undoes(effect, binding, pattern.ground(binding), truth);
    };
    return std::any_of(effects.begin(), effects.end(), closes_it) &&
           is_needed_by_an_action(pattern.symbol, truth, task);
  };
  for (const Effect& effect : effects) {
    if (effect.moment != Moment::kStart || !is_unconditional(effect)) continue;
    for (const bool truth : {true, false}) {
      for (const Pattern& pattern : truth ? effect.adds : effect.deletes) {
        if (is_window(pattern, truth)) return true;
      }
    }
  }
  return false;
}

// With their due effects.
std::vector<RunningStep> running_steps_of(const Task& task, Deadline& deadline) {
  Validator validator(task, deadline);
  const Plan no_steps;
  validator.check(no_steps, {}, deadline, kDefaultTolerance, {/*until=*/-1, RunScope::kNothing});
  return validator.run.still_running();
}

}  // namespace

Task settled_task(const Task& task, Deadline& deadline) {
  Task settled = task;
  TimedFootprints footprints(task, deadline);
  std::vector<Atom> written;
  for (const RunningStep& step : task.running) {
    for (const Access& access : footprints.of(step).accesses) {
      const Pattern atom = ground_pattern(task, footprints.atom_of(access.item));
      const PriorUse::Kind kind = kind_of_use(access.kind, task.symbols[atom.symbol].is_function());
      settled.prior_uses.push_back({step.end(), kind, atom});
      if (kind != PriorUse::kRead) written.push_back(atom.base);
    }
  }
  // Timed literals that change the same atoms meanwhile have happened too.
  const double end = last_end(task);
  settled.timed_literals.clear();
  for (const TimedLiteral& literal : task.timed_literals) {
    const Pattern& atom = pattern_of(literal);
    deadline.tick(written.size());
    if (literal.time <= end && std::count(written.begin(), written.end(), atom.base) > 0) {
      const bool is_function = task.symbols[atom.symbol].is_function();
      const PriorUse::Kind of_atom =
          literal.effect.adds.empty() ? PriorUse::kDelete : PriorUse::kAdd;
      settled.prior_uses.push_back({literal.time, is_function ? PriorUse::kAssign : of_atom, atom});
    } else {
      settled.timed_literals.push_back(literal);
    }
  }
  Validator validator(task, deadline);
  validator.check(Plan(), {}, deadline, kDefaultTolerance, {end, RunScope::kNothing});
  copy_into_initial_state(validator.world, std::move(written), settled);
  set_clock_back(settled);
  return settled;
}

bool can_settle(const Task& task, Deadline& deadline) {
  Validator validator(task, deadline);
  validator.check(Plan(), {}, deadline, kDefaultTolerance, {last_end(task)});
  return !validator.fault;
}

std::vector<RunningStep> open_windows(const Task& task) {
  std::vector<RunningStep> windows;
  const auto holds_one = [&](const RunningStep& step) { return holds_window(step, task); };
  std::copy_if(task.running.begin(), task.running.end(), std::back_inserter(windows), holds_one);
  return windows;
}

bool is_doomed(const Task& task, Deadline& deadline) {
  if (task.running.empty()) return false;
  if (is_breached(task, deadline)) return true;
  Binding binding{};
  for (const RunningStep& step : task.running) {
    for (const Condition& need : step.bind(task, binding).precondition) {
      if (need.moment != Moment::kOverAll || need.kind != Condition::kAtom) continue;
      const double last = step.end() - kDefaultTolerance;
      if (is_undone_before(last, need, need.atom.ground(binding), task)) return true;
    }
  }
  return false;
}

// The names have spaces, so they clash with none in PDDL, and explanations can show them.
Task resumed_task(const Task& task, Deadline& deadline) {
  Task base = task;
  set_clock_back(base);
  if (task.running.empty()) return base;
  TaskEditor editor(base, deadline);
  const Pattern is_now = editor.add_flag("the present moment", true);
  TimedLiteral passes{kSeparation, {}};
  passes.effect.deletes.push_back(is_now);
  editor.add_timed_literal(std::move(passes));
  std::size_t number = 0;
  for (const RunningStep& step : running_steps_of(task, deadline)) {
    const std::string name = "running step " + std::to_string(++number);
    const std::string text = text_of(task, step);
    const Pattern goes_on = editor.add_flag(name + " " + text + " goes on", true);
    const Pattern has_ended = editor.add_flag(name + " " + text + " has ended", false);
    Action rest = rest_of(step, task, deadline);
    rest.precondition.push_back(holding(is_now));
    rest.precondition.push_back(holding(goes_on));
    rest.effect.nested.emplace_back().deletes.push_back(goes_on);
    Effect& at_end = rest.effect.nested.emplace_back();
    at_end.moment = Moment::kEnd;
    at_end.adds.push_back(has_ended);
    editor.add_action(name + ": " + task.action_names[step.action], std::move(rest));
    editor.add_goal(holding(has_ended));
  }
  return editor.finish();
}

TimedPlan in_time_of(const Task& task, const Plan& steps, Span<Timing> timings, double now) {
  TimedPlan plan;
  for (std::size_t step = 0; step < timings.size(); ++step) {
    if (steps.action(step) >= task.actions.size()) continue;
    plan.steps.add(steps, step);
    const double start = without_rounding_error(task.time - now + timings[step].start);
    plan.timings.push_back({std::max(start, task.time), timings[step].duration});
  }
  return plan;
}

}  // namespace sofai
