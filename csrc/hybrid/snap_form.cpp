#include "hybrid/snap_form.h"

#include "pddl/patterns.h"
#include "sim/flow.h"
#include "temporal/durations.h"

namespace sofai::hybrid {
namespace {

Expression constant(double number) { return {Expression::kNumber, number, {}, {}}; }

const Expression* fixed_duration(const Action& action) {
  for (const Condition& condition : action.precondition) {
    if (!is_duration_constraint(condition) || condition.relation != Condition::kEqual) continue;
    return &condition.sides[1];
  }
  return nullptr;
}

// The conditions and effects that `keeps` accepts by their moments, as a plain action.
template <class Keeps>
Action part_of(const Action& action, const Keeps& keeps, Deadline& deadline) {
  if (!action.is_durative) return action;
  const Expression* fixed = fixed_duration(action);
  Action part{action.parameters, {}, {}};
  for (const Condition& condition : action.precondition) {
    if (keeps(condition.moment) && !reads_duration(condition))
      part.precondition.push_back(condition);
  }
  for (Effect effect : action.effect.nested) {
    if (!keeps(effect.moment)) continue;
    if (effect.moment == Moment::kOverAll && fixed) {
      for (Update& update : effect.updates) {
        update.amount = {Expression::kMultiply, 0, {}, {update.amount, *fixed}};
      }
    }
    part.effect.nested.push_back(std::move(effect));
  }
  substitute_duration(part, fixed ? *fixed : constant(1), deadline);
  return part;
}

// A comparison that is needed over all must still hold after the step's own steady change.
void require_enough_for_flows(Action& whole, const std::vector<bool>& is_continuous) {
  const auto is_steady = [&](const Update& update) {
    bool reads_flow = false;
    each_expression(update.amount, [&](const Expression& inner) {
      reads_flow |= inner.kind == Expression::kFunction && is_continuous[inner.function.symbol];
    });
    return !reads_flow;
  };
  const std::function<void(Expression&, const Update&)> move_on = [&](Expression& expression,
                                                                      const Update& update) {
    for (Expression& operand : expression.operands) move_on(operand, update);
    if (expression.kind != Expression::kFunction) return;
    if (!are_written_alike(expression.function, update.function)) return;
    const auto kind = update.kind == Update::kIncrease ? Expression::kAdd : Expression::kSubtract;
    expression = {kind, 0, {}, {expression, update.amount}};
  };
  for (Condition& condition : whole.precondition) {
    if (condition.kind != Condition::kCompare || condition.moment == Moment::kStart) continue;
    for (const Effect& effect : whole.effect.nested) {
      if (effect.moment != Moment::kOverAll || !is_unconditional(effect)) continue;
      for (const Update& update : effect.updates) {
        if (!is_steady(update)) continue;
        for (Expression& side : condition.sides) move_on(side, update);
      }
    }
  }
}

// A plain action is all in its start, so the whole of it gets a condition that never holds.
Action whole_of(const Action& action, const std::vector<bool>& is_continuous, Deadline& deadline) {
  Action whole = part_of(action, [](Moment) { return true; }, deadline);
  if (!action.is_durative) whole.precondition.emplace_back().kind = Condition::kOr;
  if (fixed_duration(action)) require_enough_for_flows(whole, is_continuous);
  return whole;
}

// The rest of a step that was running before the task began.
Action rest_of(const Task& task, const RunningStep& step, Deadline& deadline) {
  const auto is_later = [](Moment moment) { return moment != Moment::kStart; };
  Action rest = part_of(task.actions[step.action], is_later, deadline);
  rest.precondition.clear();
  for (const Variable& parameter : rest.parameters) {
    Condition& same = rest.precondition.emplace_back();
    same.kind = Condition::kSame;
    same.atom.terms = {{true, parameter.slot}, {false, step.arguments[parameter.slot]}};
  }
  return rest;
}

Condition literal(const Pattern& atom, bool negated) {
  Condition condition;
  condition.kind = Condition::kAtom;
  condition.negated = negated;
  condition.atom = atom;
  return condition;
}

Condition for_all(const std::vector<Variable>& variables, std::vector<Condition> conjuncts) {
  Condition body;
  body.level = variables.size();
  body.parts = std::move(conjuncts);
  for (Condition& part : body.parts) part.level = 0;
  if (variables.empty()) return body;
  Condition all;
  all.kind = Condition::kForall;
  all.variables = variables;
  all.parts.push_back(std::move(body));
  return all;
}

// What must come about gets a goal, and actions that set its marks. What must not is left to the
// search.
void add_demands(const Constraint& constraint, Task& task) {
  for (const Modality& part : constraint.parts) {
    std::vector<Variable> variables = constraint.variables;
    variables.insert(variables.end(), part.variables.begin(), part.variables.end());
    const auto add_action = [&](const std::vector<Condition>& condition, const Pattern& mark,
                                bool truth) {
      Action& action = task.actions.emplace_back(Action{variables, condition, {}});
      (truth ? action.effect.adds : action.effect.deletes).push_back(mark);
    };
    if (part.kind == Modality::kAtEnd || part.kind == Modality::kHoldAfter) {
      task.goals.push_back(for_all(variables, part.first));
    } else if (part.kind == Modality::kSometime || part.kind == Modality::kWithin) {
      add_action(part.first, *part.seen, true);
      task.goals.push_back(for_all(variables, {literal(*part.seen, false)}));
    } else if (part.kind == Modality::kSometimeAfter || part.kind == Modality::kAlwaysWithin) {
      add_action(part.first, *part.waits, true);
      add_action(part.second, *part.waits, false);
      task.goals.push_back(for_all(variables, {literal(*part.waits, true)}));
    }
  }
}

}  // namespace

Action start_of(const Action& action, Deadline& deadline) {
  return part_of(action, [](Moment moment) { return moment == Moment::kStart; }, deadline);
}

SnapForm snap_form(const Task& task, const std::vector<bool>& is_wanted, Deadline& deadline) {
  deadline.tick(1000 + task.static_facts.size() + task.static_values.size());
  SnapForm form{task, {}};
  std::vector<Action>& actions = form.task.actions;
  const auto add = [&](Action action, bool lets_time_pass) {
    deadline.tick(256);
    actions.push_back(std::move(action));
    form.lets_time_pass.push_back(lets_time_pass);
  };
  const std::vector<bool> is_continuous = continuous_symbols(task);
  actions.clear();
  for (const Action& action : task.actions) add(start_of(action, deadline), false);
  for (const Action& action : task.actions) {
    add(whole_of(action, is_continuous, deadline), !fixed_duration(action));
  }
  for (const Action& process : task.processes) add(process, true);
  for (const Action& event : task.events) add(event, false);
  form.first_literal = actions.size();
  for (const TimedLiteral& literal : task.timed_literals) add({{}, {}, literal.effect}, false);
  for (const RunningStep& step : task.running) add(rest_of(task, step, deadline), false);
  for (std::size_t index = 0; index < task.constraints.size(); ++index) {
    if (is_wanted[index]) add_demands(task.constraints[index], form.task);
  }
  form.lets_time_pass.resize(actions.size());

  form.task.processes.clear();
  form.task.events.clear();
  form.task.timed_literals.clear();
  form.task.constraints.clear();
  form.task.running.clear();
  form.task.metric.reset();
  form.task.total_cost.reset();
  form.task.is_temporal = form.task.is_hybrid = false;
  return form;
}

}  // namespace sofai::hybrid
