#include "relaxation/optimistic.h"

#include "pddl/analysis.h"
#include "pddl/patterns.h"
#include "pddl/tolerance.h"
#include "relaxation/interval.h"
#include "temporal/durations.h"
#include "temporal/regression.h"

namespace sofai {
namespace {

// Within the default tolerances, a step whose duration may be less than this can start and end in
// one happening. It then needs nothing over all.
constexpr double kShortestInterval = 2 * kValTolerance;

bool never_changes(const Condition& condition) {
  bool is_static = true;
  each_pattern_of_condition(condition, [&](const Pattern& pattern) {
    is_static &= pattern.source == Source::kStatic || pattern.source == Source::kStaticValue;
  });
  return is_static;
}

bool is_lower_bound(const Condition& condition) {
  return is_duration_constraint(condition) && !condition.negated &&
         condition.relation >= Condition::kEqual && condition.moment != Moment::kOverAll &&
         !contains(condition.sides[1], Expression::kDuration);
}

Condition comparison(const Expression& left, Condition::Relation relation, double right) {
  Condition result;
  result.kind = Condition::kCompare;
  result.relation = relation;
  result.sides = {left, {Expression::kNumber, right, {}, {}}};
  return result;
}

// A part marks it, since no comparison that was read from a file has parts. That part is true, and
// only keeps the bounds as they were written.
Condition duration_test(const Expression& left, const Expression& right,
                        Condition::Relation relation, std::vector<Expression> written) {
  Condition test = comparison(left, Condition::kAtLeast, 0);
  test.sides[1] = right;
  Condition& marker = test.parts.emplace_back();
  marker.relation = relation;
  marker.sides = std::move(written);
  return test;
}

// What the bounds that are read at the start must meet to leave any duration.
std::vector<Condition> duration_tests(const Action& durative) {
  const auto number = [](double value) { return Expression{Expression::kNumber, value, {}, {}}; };
  std::vector<const Expression*> lower, upper;
  for (const Condition& condition : durative.precondition) {
    if (!is_duration_constraint(condition) || condition.negated ||
        condition.moment != Moment::kStart)
      continue;
    const Expression& bound = condition.sides[1];
    if (contains(bound, Expression::kDuration)) continue;
    if (condition.relation == Condition::kEqual)
      return {duration_test(bound, number(0), Condition::kEqual, {bound})};
    (condition.relation > Condition::kEqual ? lower : upper).push_back(&bound);
  }
  std::vector<Condition> tests;
  for (const Expression* bound : lower) {
    if (bound->kind == Expression::kNumber) continue;
    const Expression anything = number(std::numeric_limits<double>::lowest());
    tests.push_back(duration_test(*bound, anything, Condition::kAtLeast, {*bound}));
  }
  for (const Expression* bound : upper) {
    tests.push_back(duration_test(*bound, number(-kValTolerance), Condition::kAtMost, {*bound}));
    if (lower.empty()) continue;
    const Expression least{Expression::kSubtract, 0, {}, {*lower[0], number(2 * kValTolerance)}};
    tests.push_back(duration_test(*bound, least, Condition::kAtMost, {*bound, *lower[0]}));
  }
  return tests;
}

// Makes `condition` hold also where `alternative` does.
void add_alternative(Condition& condition, const Condition& alternative) {
  Condition either;
  either.kind = Condition::kOr;
  either.moment = condition.moment;
  either.level = std::exchange(condition.level, 0);
  either.parts = {std::move(condition), alternative};
  condition = std::move(either);
}

class Relaxer {
 public:
  Relaxer(const Task& task, Deadline& deadline)
      : deadline_(deadline), static_ranges_(task.symbols.size()) {
    for (const auto& [fluent, value] : task.static_values) {
      deadline.tick(8);
      Interval& range = static_ranges_[task.symbol_of(fluent)];
      range = {std::min(range.low, value), std::max(range.high, value)};
    }
  }

  Action relaxed(Action durative) const {
    const std::optional<Expression> duration = fixed_duration(durative);
    const std::optional<Condition> takes_no_time = condition_for_no_time(durative);
    const std::vector<Condition> tests = duration_tests(durative);
    std::vector<Condition>& conditions = durative.precondition;
    conditions.erase(std::remove_if(conditions.begin(), conditions.end(), is_duration_constraint),
                     conditions.end());
    conditions.insert(conditions.begin(), tests.begin(), tests.end());
    if (takes_no_time) waive_invariants(durative, *takes_no_time);
    Action action = as_start_and_end(durative);
    // These analyses take (total-time) for any number from 0.
    const Expression any_duration{Expression::kTotalTime, 0, {}, {}};
    substitute_duration(action, duration.value_or(any_duration), deadline_);
    return action;
  }

 private:
  static std::optional<Expression> fixed_duration(const Action& durative) {
    for (const Condition& condition : durative.precondition) {
      if (is_met_by_choice(condition) && is_lower_bound(condition)) return condition.sides[1];
    }
    return std::nullopt;
  }

  // Nothing if each step of the action surely takes time.
  std::optional<Condition> condition_for_no_time(const Action& durative) const {
    Condition all_are_short;
    for (const Condition& condition : durative.precondition) {
      if (!is_lower_bound(condition)) continue;
      const Expression& bound = condition.sides[1];
      if (range(bound).low >= kShortestInterval) return std::nullopt;
      all_are_short.parts.push_back(comparison(bound, Condition::kLess, kShortestInterval));
    }
    return all_are_short;
  }

  // Over all steps and all states.
  Interval range(const Expression& expression) const {
    deadline_.tick(4);
    if (expression.kind == Expression::kNumber) return Interval::of(expression.number);
    if (expression.operands.empty()) {
      const Pattern& function = expression.function;
      const bool is_static = function.source == Source::kStaticValue;
      return is_static ? static_ranges_[function.symbol] : Interval::everything();
    }
    Interval result = range(expression.operands[0]);
    for (std::size_t index = 1; index < expression.operands.size(); ++index) {
      result = updated(update_for(expression.kind), result, range(expression.operands[index]));
    }
    return result;
  }

  void waive_invariants(Action& durative, const Condition& takes_no_time) const {
    const auto waive = [&](std::vector<Condition>& conditions) {
      for (Condition& condition : conditions) {
        deadline_.tick(64 * (1 + takes_no_time.parts.size()));
        if (condition.moment == Moment::kOverAll) add_alternative(condition, takes_no_time);
      }
    };
    waive(durative.precondition);
    for (Effect& effect : durative.effect.nested) waive(effect.conditions);
  }

  // The start needs its own conditions and those that cannot change. The end needs the others.
  static Action as_start_and_end(const Action& durative) {
    Action action{durative.parameters, {}, {}};
    Effect end;
    end.moment = Moment::kEnd;
    for (const Condition& condition : durative.precondition) {
      const bool is_needed_to_start =
          condition.moment == Moment::kStart || never_changes(condition);
      (is_needed_to_start ? action.precondition : end.conditions).push_back(condition);
    }
    for (Effect part : durative.effect.nested) {
      const bool is_at_start = std::exchange(part.moment, Moment::kStart) == Moment::kStart;
      Effect& phase = is_at_start ? action.effect : end;
      if (is_unconditional(part)) {
        append_parts(phase, part);
      } else {
        phase.nested.push_back(std::move(part));
      }
    }
    if (end.conditions.empty() && end.updates.empty()) {
      append_parts(action.effect, end);  // nothing can hold it up
    } else {
      action.effect.nested.push_back(std::move(end));
    }
    return action;
  }

  Deadline& deadline_;
  std::vector<Interval> static_ranges_;  // by symbol
};

// Its name holds the origin, with brackets, which no name that was read from a file has.
Action& add_stand_in(const Origin& origin, const Action& action, Task& task) {
  task.action_names.add(origin.kind + "(" + origin.name + ")" +
                        std::to_string(task.actions.size()));
  return task.actions.emplace_back(action);
}

// Continuous change as steps that can be repeated. They go either way unless the rate is a number,
// and a fluent that has no value starts from 0.
void add_flow(const Origin& origin, const Action& flow, Task& task) {
  for (const double way : {1.0, -1.0, 0.0}) {
    each_effect(add_stand_in(origin, flow, task).effect, [&](Effect& effect) {
      effect.moment = Moment::kStart;
      effect.conditions.clear();
      for (Update& update : effect.updates) {
        if (way == 0) update.kind = Update::kAssign;
        if (way != 0 && update.amount.kind == Expression::kNumber) continue;
        update.amount = {Expression::kNumber, way, {}, {}};
      }
    });
  }
}

void turn_change_into_actions(Task& task) {
  for (const ActionId id : task.action_ids()) {
    Action flow{task.actions[id].parameters, {}, {}};
    for (Effect& effect : std::exchange(task.actions[id].effect.nested, {})) {
      Action& owner = effect.moment == Moment::kOverAll ? flow : task.actions[id];
      owner.effect.nested.push_back(std::move(effect));
    }
    if (!flow.effect.nested.empty()) {
      add_flow({"the continuous effect of", task.action_names[id]}, flow, task);
    }
  }
  for (const NamedAction& process : std::exchange(task.processes, {})) {
    add_flow({"the process", process.name}, process, task);
  }
  for (const NamedAction& event : std::exchange(task.events, {})) {
    add_stand_in({"the event", event.name}, event, task);
  }
}

}  // namespace

Task optimistic_task(const Task& temporal, Deadline& deadline) {
  Task task = temporal;
  task.constraints.clear();
  if (task.is_hybrid) turn_change_into_actions(task);
  const Relaxer relaxer(temporal, deadline);
  for (Action& action : task.actions) {
    deadline.tick(256);
    if (action.is_durative) action = relaxer.relaxed(std::move(action));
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

std::optional<Origin> origin_of(const Task& optimistic, ActionId action) {
  const std::string& name = optimistic.action_names[action];
  const std::size_t open = name.find('(');
  if (open == std::string::npos) return std::nullopt;
  return Origin{name.substr(0, open), name.substr(open + 1, name.find(')') - open - 1)};
}

std::optional<WrittenDuration> tested_duration(const Condition& condition) {
  if (condition.kind != Condition::kCompare || condition.parts.empty()) return std::nullopt;
  const Condition& marker = condition.parts[0];
  return WrittenDuration{marker.relation, marker.sides[0],
                         marker.sides.size() > 1 ? &marker.sides[1] : nullptr};
}

// No disjunction that was read from a file has a part with a moment of its own.
const Condition& as_written(const Condition& condition) {
  const bool has_alternative = condition.kind == Condition::kOr && !condition.parts.empty() &&
                               condition.parts[0].moment == Moment::kOverAll;
  return has_alternative ? condition.parts[0] : condition;
}

}  // namespace sofai
