#include "temporal/one_step.h"

#include "pddl/analysis.h"
#include "pddl/patterns.h"
#include "temporal/durations.h"
#include "temporal/regression.h"

namespace sofai {
namespace {

template <class T>
void append(std::vector<T>& items, const std::vector<T>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

void append_parts(Effect& effect, const Effect& more) {
  append(effect.adds, more.adds);
  append(effect.deletes, more.deletes);
  append(effect.updates, more.updates);
  append(effect.nested, more.nested);
}

void drop_those_in(std::vector<Pattern>& patterns, const std::vector<Pattern>& others) {
  const auto is_among_others = [&](const Pattern& pattern) { return is_among(pattern, others); };
  patterns.erase(std::remove_if(patterns.begin(), patterns.end(), is_among_others), patterns.end());
}

// Whether the planned duration meets this constraint by its very choice.
bool is_met_by_choice(const Condition& condition) {
  return is_duration_constraint(condition) && condition.relation == Condition::kEqual &&
         !condition.negated && condition.moment == Moment::kStart;
}

void substitute_duration(Action& action, const Expression& duration) {
  const auto put_in = [&](Expression& each) { substitute(each, Expression::kDuration, duration); };
  each_side(action.precondition, put_in);
  each_side_and_amount(action.effect, put_in);
}

// An update at the end reads the state before the start by now, as one at the start does.
void append_later_update(std::vector<Update>& updates, Update later, const Regression& regression) {
  const auto has_its_fluent = [&](const Update& update) {
    return are_written_alike(update.function, later.function);
  };
  const auto commutes = [&](const Update& update) {
    return !has_its_fluent(update) || (is_additive(update.kind) && is_additive(later.kind));
  };
  if (!std::all_of(updates.begin(), updates.end(), commutes)) {
    Expression before{Expression::kFunction, 0, later.function, {}};
    regression.regress(before);
    later = {Update::kAssign, later.function, value_after(later, before)};
    updates.erase(std::remove_if(updates.begin(), updates.end(), has_its_fluent), updates.end());
  }
  updates.push_back(std::move(later));
}

Action as_one_step(const Task& task, const Action& durative) {
  Effect start, end;
  for (const Effect& part : durative.effect.nested) {
    if (is_unconditional(part)) append_parts(part.moment == Moment::kStart ? start : end, part);
  }
  Regression regression(task, durative, start);
  Action step{durative.parameters, {}, start};
  for (const Condition& condition : durative.precondition) {
    if (condition.moment != Moment::kStart) {
      regression.add_sufficient(condition, step.precondition);
    } else if (!is_met_by_choice(condition)) {
      step.precondition.push_back(condition);
    }
  }
  regression.regress(end);
  drop_those_in(step.effect.adds, end.deletes);
  drop_those_in(step.effect.deletes, end.adds);
  // In one step an add wins over a delete, and so must not meet one that comes later.
  for (const Pattern& gone : end.deletes) {
    regression.add_differences(gone, step.effect.adds, step.precondition);
  }
  for (const Update& update : std::exchange(end.updates, {})) {
    append_later_update(step.effect.updates, update, regression);
  }
  append_parts(step.effect, end);
  for (Effect part : durative.effect.nested) {
    if (is_unconditional(part)) continue;
    if (part.moment == Moment::kEnd) regression.regress_timed(part);
    step.effect.nested.push_back(std::move(part));
  }
  substitute_duration(step, planned_duration(durative));
  return step;
}

Task with_steps_merged(const Task& temporal, Deadline& deadline) {
  Task task = temporal;
  task.timed_literals.clear();
  for (Action& action : task.actions) {
    deadline.tick(256);
    if (action.is_durative) action = as_one_step(temporal, action);
  }
  return task;
}

// A new counter, numbered after all other atoms. It is (total-cost) unless the task uses that.
Pattern add_clock(Task& task) {
  const auto is_total_cost = [](const Symbol& symbol) {
    return symbol.is_function() && symbol.name == "total-cost";
  };
  Symbol clock;
  clock.name = "total-cost";
  for (Symbol& symbol : task.symbols) {
    if (!is_total_cost(symbol)) continue;
    // No name in PDDL has a space, so these two clash with none.
    if (symbol.source == Source::kStaticValue) {
      symbol.name = "unchanging total-cost";
    } else {
      clock.name = "total time";
    }
  }
  clock.source = Source::kFluentValue;
  clock.is_tally = true;
  clock.base = task.symbols.empty() ? 0 : task.symbols[task.symbols_by_base.back()].end();
  Pattern pattern;
  pattern.symbol = task.symbols.size();
  pattern.source = clock.source;
  pattern.base = clock.base;
  task.symbols_by_base.push_back(pattern.symbol);
  task.tallies.emplace_back(clock.base, 0);
  task.symbols.push_back(std::move(clock));
  return pattern;
}

void charge_for_durations(const Task& temporal, Task& task) {
  const Pattern clock = add_clock(task);
  for (ActionId id = 0; id < task.actions.size(); ++id) {
    const Expression duration = planned_duration(temporal.actions[id]);
    task.actions[id].effect.updates.push_back({Update::kIncrease, clock, duration});
  }
  if (!task.metric) task.metric = Metric{true, {Expression::kTotalTime, 0, {}, {}}};
  substitute(task.metric->expression, Expression::kTotalTime,
             {Expression::kFunction, 0, clock, {}});
}

// What a timed literal adds holds from the start. Where no action changes its predicate, it is also
// taken to be false wherever that is needed.
void open_all_windows(const Task& temporal, Task& task) {
  std::vector<bool> follows_the_clock(task.symbols.size());
  std::vector<Atom>& facts = task.initial.facts;
  for (const TimedLiteral& literal : temporal.timed_literals) {
    follows_the_clock[pattern_of(literal).symbol] = true;
    for (const Pattern& add : literal.effect.adds) {
      if (task.initial_set.contains(add.base)) continue;
      task.initial_set.insert(add.base);
      facts.push_back(add.base);
    }
  }
  std::sort(facts.begin(), facts.end());
  for (const Action& action : task.actions) {
    each_effect(action.effect, [&](const Effect& effect) {
      for (const Pattern& add : effect.adds) follows_the_clock[add.symbol] = false;
      for (const Pattern& gone : effect.deletes) follows_the_clock[gone.symbol] = false;
    });
  }
  const auto waive = [&](Condition& condition) {
    if (condition.kind != Condition::kAtom || !condition.negated) return;
    if (!follows_the_clock[condition.atom.symbol]) return;
    condition.kind = Condition::kAnd;  // of nothing, which is true
    condition.negated = false;
    condition.atom = {};
  };
  for (Action& action : task.actions) each_condition(action.precondition, waive);
  each_condition(task.goals, waive);
}

bool is_static(const Condition& condition) {
  bool is_static = true;
  each_pattern_of_condition(condition, [&](const Pattern& pattern) {
    is_static &= pattern.source == Source::kStatic || pattern.source == Source::kStaticValue;
  });
  return is_static;
}

// The start needs only its own conditions. The end happens once the others can hold.
Action as_start_and_conditional_end(const Action& durative) {
  const Expression duration = planned_duration(durative);
  Action action{durative.parameters, {}, {}};
  Effect end;
  bool has_fixed_duration = false;
  for (Condition condition : durative.precondition) {
    if (is_duration_constraint(condition)) {
      has_fixed_duration |= is_met_by_choice(condition);
      if (!is_met_by_choice(condition)) continue;
      // All that is left of the constraint is that the duration has a value.
      condition.relation = Condition::kAtLeast;
      condition.sides = {duration, Expression()};
    }
    const bool is_needed_to_start = condition.moment == Moment::kStart || is_static(condition);
    (is_needed_to_start ? action.precondition : end.conditions).push_back(std::move(condition));
  }
  for (const Effect& part : durative.effect.nested) {
    Effect& phase = part.moment == Moment::kStart ? action.effect : end;
    if (is_unconditional(part)) {
      append_parts(phase, part);
    } else {
      phase.nested.push_back(part);
    }
  }
  if (end.conditions.empty()) {
    append_parts(action.effect, end);
  } else {
    action.effect.nested.push_back(std::move(end));
  }
  // These analyses take (total-time) for any number from 0.
  substitute_duration(
      action, has_fixed_duration ? duration : Expression{Expression::kTotalTime, 0, {}, {}});
  return action;
}

}  // namespace

Task one_step_task(const Task& temporal, Deadline& deadline) {
  Task task = with_steps_merged(temporal, deadline);
  find_features(task);
  return task;
}

Task planning_task(const Task& temporal, Deadline& deadline) {
  Task task = with_steps_merged(temporal, deadline);
  if (counts_time(temporal)) charge_for_durations(temporal, task);
  if (!temporal.timed_literals.empty()) open_all_windows(temporal, task);
  find_features(task);
  return task;
}

Task optimistic_task(const Task& temporal, Deadline& deadline) {
  Task task = temporal;
  for (Action& action : task.actions) {
    deadline.tick(256);
    if (action.is_durative) action = as_start_and_conditional_end(action);
  }
  if (!task.timed_literals.empty()) {
    task.action_names.add("timed literals");
    Effect& all = task.actions.emplace_back().effect;
    for (const TimedLiteral& literal : task.timed_literals) append_parts(all, literal.effect);
    task.timed_literals.clear();
  }
  find_features(task);
  return task;
}

}  // namespace sofai
