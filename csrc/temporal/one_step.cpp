#include "temporal/one_step.h"

#include <functional>

#include "pddl/analysis.h"
#include "pddl/patterns.h"
#include "temporal/durations.h"
#include "temporal/regression.h"

namespace sofai {
namespace {

// Each bound is compared with every other, so a step grows with the square of their number.
constexpr std::size_t kMostDurationBounds = 32;

void drop_those_in(std::vector<Pattern>& patterns, const std::vector<Pattern>& others,
                   Deadline& deadline) {
  const auto is_among_others = [&](const Pattern& pattern) {
    deadline.tick(others.size());
    return is_among(pattern, others);
  };
  patterns.erase(std::remove_if(patterns.begin(), patterns.end(), is_among_others), patterns.end());
}

// Moves the items that pass a test out of a list.
template <class T, class Test>
std::vector<T> extract(std::vector<T>& items, Test&& test) {
  const auto first = std::stable_partition(items.begin(), items.end(), std::not_fn(test));
  std::vector<T> extracted(first, items.end());
  items.erase(first, items.end());
  return extracted;
}

// Takes the conditions and the effects that read ?duration out of a step.
Action extract_what_reads_duration(Action& step) {
  bool reads = false;
  const auto note = [&](const Expression& each) { reads |= contains(each, Expression::kDuration); };
  Action part;
  part.precondition = extract(step.precondition, reads_duration);
  part.effect.nested = extract(step.effect.nested, [&](const Effect& effect) {
    each_side_and_amount(effect, note);
    return std::exchange(reads, false);
  });
  part.effect.updates = extract(step.effect.updates, [](const Update& update) {
    return contains(update.amount, Expression::kDuration);
  });
  return part;
}

// The conjuncts which say that this bound is the first of the tightest ones.
std::vector<Condition> is_tightest(const PlannedDuration& duration, std::size_t index) {
  std::vector<Condition> conjuncts;
  for (std::size_t other = 0; other < duration.bounds.size(); ++other) {
    if (other == index) continue;
    Condition& beats = conjuncts.emplace_back();
    beats.kind = Condition::kCompare;
    beats.relation = other < index ? Condition::kLess : Condition::kAtMost;
    beats.sides = {duration.bounds[index], duration.bounds[other]};
    if (!duration.are_upper) std::swap(beats.sides[0], beats.sides[1]);
  }
  return conjuncts;
}

// PDDL has no minimum or maximum, so each of several bounds becomes a case of its own.
void put_in_duration(Action& step, const PlannedDuration& duration, Deadline& deadline) {
  if (duration.bounds.size() == 1) return substitute_duration(step, duration.bounds[0], deadline);
  const Action part = extract_what_reads_duration(step);
  Condition& any_case = step.precondition.emplace_back();
  any_case.kind = Condition::kOr;
  for (std::size_t index = 0; index < duration.bounds.size(); ++index) {
    Action one_case = part;
    substitute_duration(one_case, duration.bounds[index], deadline);
    one_case.effect.conditions = is_tightest(duration, index);
    for (const Condition& beats : one_case.effect.conditions)
      one_case.precondition.push_back(beats);
    any_case.parts.emplace_back().parts = std::move(one_case.precondition);
    step.effect.nested.push_back(std::move(one_case.effect));
  }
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

// It still reads ?duration.
Action as_one_step(const Task& task, const Action& durative, Deadline& deadline) {
  Effect start, end;
  for (const Effect& part : durative.effect.nested) {
    if (is_unconditional(part)) append_parts(part.moment == Moment::kStart ? start : end, part);
  }
  Regression regression(task, durative, start, deadline);
  Action step{durative.parameters, {}, start};
  for (const Condition& condition : durative.precondition) {
    if (condition.moment != Moment::kStart) {
      regression.add_sufficient(condition, step.precondition);
    } else if (!is_met_by_choice(condition)) {
      step.precondition.push_back(condition);
    }
  }
  regression.regress(end);
  drop_those_in(step.effect.adds, end.deletes, deadline);
  drop_those_in(step.effect.deletes, end.adds, deadline);
  // In one step an add wins over a delete, and so must not meet one that comes later.
  for (const Pattern& gone : end.deletes) {
    regression.add_differences(gone, step.effect.adds, step.precondition);
  }
  for (const Update& update : std::exchange(end.updates, {})) {
    deadline.tick(step.effect.updates.size());
    append_later_update(step.effect.updates, update, regression);
  }
  append_parts(step.effect, end);
  for (Effect part : durative.effect.nested) {
    if (is_unconditional(part)) continue;
    if (part.moment == Moment::kEnd) regression.regress_timed(part);
    step.effect.nested.push_back(std::move(part));
  }
  return step;
}

Task with_steps_merged(const Task& temporal, Deadline& deadline) {
  Task task = temporal;
  task.timed_literals.clear();
  task.prior_uses.clear();
  task.running.clear();
  task.time = 0;
  for (Action& action : task.actions) {
    deadline.tick(256);
    if (action.is_durative) action = as_one_step(temporal, action, deadline);
  }
  return task;
}

void put_in_durations(const Task& temporal, Task& task, OpenDurations open, Deadline& deadline) {
  for (const ActionId id : task.action_ids()) {
    const PlannedDuration duration = planned_duration(temporal, temporal.actions[id], open);
    if (duration.bounds.size() > kMostDurationBounds) {
      throw std::length_error(
          "the duration of " + quoted(task.action_names[id]) + " has " +
          counted(duration.bounds.size(), duration.are_upper ? "upper bound" : "lower bound") +
          ", which is over the limit of " + std::to_string(kMostDurationBounds));
    }
    deadline.tick(256);
    put_in_duration(task.actions[id], duration, deadline);
  }
}

// Whether one of its start and its end writes an atom that the other reads, or writes the other
// way.
bool surely_clashes_with_itself(const Action& durative, Deadline& deadline) {
  Effect effects[2];
  std::vector<Pattern> reads[2];
  for (const Effect& part : durative.effect.nested) {
    if (is_unconditional(part)) append_parts(effects[part.moment == Moment::kEnd], part);
  }
  for (const Condition& condition : durative.precondition) {
    if (condition.moment == Moment::kOverAll || condition.kind != Condition::kAtom) continue;
    reads[condition.moment == Moment::kEnd].push_back(condition.atom);
  }
  const auto meet = [&](const std::vector<Pattern>& some, const std::vector<Pattern>& others) {
    deadline.tick(some.size() * others.size());
    return std::any_of(some.begin(), some.end(),
                       [&](const Pattern& one) { return is_among(one, others); });
  };
  const auto disturbs = [&](int one, int other) {
    return meet(effects[one].adds, reads[other]) || meet(effects[one].deletes, reads[other]) ||
           meet(effects[one].adds, effects[other].deletes);
  };
  return disturbs(0, 1) || disturbs(1, 0);
}

// No step can be scheduled whose duration is negative, or is 0 while its start and end clash.
void require_possible_durations(const Task& temporal, Task& task, Deadline& deadline) {
  for (const ActionId id : task.action_ids()) {
    const Action& action = temporal.actions[id];
    const PlannedDuration duration = planned_duration(temporal, action, OpenDurations::kVeryLong);
    if (!action.is_durative || duration.bounds.size() > 1) continue;
    const Expression& bound = duration.bounds[0];
    if (bound.kind == Expression::kNumber && bound.number >= kShortestApart) continue;
    const bool clashes = surely_clashes_with_itself(action, deadline);
    Condition& is_possible = task.actions[id].precondition.emplace_back();
    is_possible.kind = Condition::kCompare;
    is_possible.relation = clashes ? Condition::kGreater : Condition::kAtLeast;
    is_possible.sides = {bound, {Expression::kNumber, 0, {}, {}}};
  }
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
  pattern.symbol = SymbolId(task.symbols.size());
  pattern.source = clock.source;
  pattern.base = clock.base;
  task.symbols_by_base.push_back(pattern.symbol);
  task.tallies.emplace_back(clock.base, 0);
  task.symbols.push_back(std::move(clock));
  return pattern;
}

void charge_for_durations(Task& task, Deadline& deadline) {
  const Pattern clock = add_clock(task);
  for (Action& action : task.actions) {
    action.effect.updates.push_back({Update::kIncrease, clock, {Expression::kDuration, 0, {}, {}}});
  }
  if (!task.metric) task.metric = Metric{true, {Expression::kTotalTime, 0, {}, {}}};
  substitute(task.metric->expression, Expression::kTotalTime, {Expression::kFunction, 0, clock, {}},
             deadline);
}

// For each symbol, whether a precondition, a rule or the goal negates it.
std::vector<bool> negated_symbols(const Task& task) {
  std::vector<bool> is_negated(task.symbols.size());
  const auto note = [&](const Condition& condition) {
    if (condition.kind != Condition::kAtom || !condition.negated) return;
    is_negated[condition.atom.symbol] = true;
  };
  for (const Action& action : task.actions) each_condition(action.precondition, note);
  for (const Rule& rule : task.rules) each_condition(rule.body, note);
  each_condition(task.goals, note);
  return is_negated;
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
  const std::vector<bool> is_changed = symbols_changed_by_actions(task);
  const auto waive = [&](Condition& condition) {
    if (condition.kind != Condition::kAtom || !condition.negated) return;
    if (!follows_the_clock[condition.atom.symbol] || is_changed[condition.atom.symbol]) return;
    condition.kind = Condition::kAnd;  // of nothing, which is true
    condition.negated = false;
    condition.atom = {};
  };
  for (Action& action : task.actions) each_condition(action.precondition, waive);
  each_condition(task.goals, waive);
  const std::vector<bool> is_negated = negated_symbols(task);
  for (Rule& rule : task.rules) {
    if (!is_negated[rule.head.symbol]) each_condition(rule.body, waive);
  }
}

}  // namespace

Task one_step_task(const Task& temporal, Deadline& deadline) {
  Task task = with_steps_merged(temporal, deadline);
  put_in_durations(temporal, task, OpenDurations::kShortest, deadline);
  find_features(task);
  return task;
}

Task planning_task(const Task& temporal, Deadline& deadline) {
  Task task = with_steps_merged(temporal, deadline);
  if (counts_time(temporal)) charge_for_durations(task, deadline);
  put_in_durations(temporal, task, OpenDurations::kVeryLong, deadline);
  if (!temporal.timed_literals.empty()) open_all_windows(temporal, task);
  find_features(task);
  require_possible_durations(temporal, task, deadline);  // which makes no task a numeric one
  return task;
}

}  // namespace sofai
