// discrete_task and plain_task, of compile/compile.h.
#include "compile/compile.h"
#include "compile/logic.h"
#include "compile/sampling.h"
#include "compile/snap.h"
#include "pddl/analysis.h"
#include "sim/world.h"
#include "temporal/regression.h"

namespace sofai {
namespace {

using namespace logic;

// By symbol: whether conditions are only ever hurt by its rise, as by that of a temperature.
std::vector<bool> find_burdens(const Task& task, const Trends& trends) {
  std::vector<int> follows(task.symbols.size(), kSteady);
  each_condition_list(task, [&](const std::vector<Condition>& conditions) {
    for (const Condition& condition : conditions) {
      if (is_duration_constraint(condition)) continue;
      trends.each_part(condition,
                       [&](const Pattern& read, Trend trend) { follows[read.symbol] |= trend; });
    }
  });
  std::vector<bool> is_burden;
  for (const int trend : follows) is_burden.push_back(trend == kFalls);
  return is_burden;
}

// The expression that fixes the action's duration for good, or else ?duration.
Expression duration_of(const Action& action) {
  for (const Condition& condition : action.precondition) {
    if (!is_duration_constraint(condition) || condition.relation != Condition::kEqual) continue;
    if (!condition.negated && !reads_a_fluent(condition.sides[1])) return condition.sides[1];
  }
  return {Expression::kDuration, 0, {}, {}};
}

class Discretiser {
 public:
  Discretiser(const Task& task, Deadline& deadline)
      : task_(task), deadline_(deadline), trends_(task), is_burden_(find_burdens(task, trends_)) {}

  void discretise(Action& action) const {
    const Expression duration = duration_of(action);
    for (Effect& effect : std::exchange(action.effect.nested, {})) {
      if (effect.moment != Moment::kOverAll) {
        add(action, std::move(effect));
        continue;
      }
      for (const Moment moment : {Moment::kStart, Moment::kEnd}) {
        add(action, at_once(effect, moment, duration));
      }
    }
    check_invariants_at_end(action);
  }

  // A running step has had a part of its continuous change. The initial state is set to what the
  // discrete action's start would have left.
  void correct_for(const RunningStep& step, Task& discrete) const {
    Binding binding{};
    World world(task_, deadline_);
    world.reset();
    world.duration = step.duration;
    Change change;
    world.begin(change);
    for (const Effect& effect : step.bind(task_, binding).effect.nested) {
      if (effect.moment != Moment::kOverAll) continue;
      Effect whole;
      whole.nested = {at_once(effect, Moment::kStart, number(step.end() - task_.time)),
                      at_once(effect, Moment::kEnd, number(step.start - task_.time))};
      world.collect(whole, binding, change);
    }
    for (const auto& [fluent, kind, amount] : change.assignments) {
      for (auto* values : {&discrete.initial.values, &discrete.tallies}) {
        for (Value& value : *values) {
          if (value.first == fluent && std::isfinite(amount))
            value.second = updated(kind, value.second, amount);
        }
      }
    }
  }

 private:
  // The part of a continuous effect that happens at this moment.
  Effect at_once(Effect effect, Moment moment, const Expression& duration) const {
    effect.moment = moment;
    for (Condition& condition : effect.conditions) condition.moment = Moment::kStart;
    each_effect(effect, [&](Effect& part) {
      for (Update& update : std::exchange(part.updates, {})) {
        const bool hurts = (update.kind == Update::kIncrease) == is_burden_[update.function.symbol];
        if (hurts != (moment == Moment::kStart)) continue;
        update.amount = operation(std::move(update.amount), Expression::kMultiply, duration);
        part.updates.push_back(std::move(update));
      }
    });
    return effect;
  }

  static void add(Action& action, Effect effect) {
    const bool is_empty = effect.adds.empty() && effect.deletes.empty() && effect.updates.empty() &&
                          effect.nested.empty();
    if (is_empty) return;
    for (Effect& other : action.effect.nested) {
      const bool can_take_it = other.moment == effect.moment && is_unconditional(other);
      if (can_take_it && is_unconditional(effect)) return append_parts(other, effect);
    }
    action.effect.nested.push_back(std::move(effect));
  }

  // What is supplied at the end comes after the invariants, so a limit on it is checked there.
  void check_invariants_at_end(Action& action) const {
    const Snap end(task_, trends_, action, Moment::kEnd, deadline_);
    Snap::View view = end.view_of_all({});
    for (const Variable& parameter : action.parameters)
      view.terms.push_back({true, parameter.slot});
    for (Condition invariant : std::vector(action.precondition)) {
      if (invariant.moment != Moment::kOverAll || invariant.kind != Condition::kCompare) continue;
      if (end.views({invariant}, kFalls, {}).empty() || !end.can_regress({invariant})) continue;
      if (invariant.relation == Condition::kLess) invariant.relation = Condition::kAtMost;
      if (invariant.relation == Condition::kGreater) invariant.relation = Condition::kAtLeast;
      append(action.precondition, end.after({invariant}, view), Moment::kEnd);
    }
  }

  const Task& task_;
  Deadline& deadline_;
  const Trends trends_;
  const std::vector<bool> is_burden_;
};

}  // namespace

Task discrete_task(const Task& task, Deadline& deadline) {
  Task discrete = task;
  if (!task.is_hybrid) return discrete;
  const Discretiser discretiser(task, deadline);
  for (Action& action : discrete.actions) {
    deadline.tick(256);
    if (has_continuous_effect(action)) discretiser.discretise(action);
  }
  for (const RunningStep& step : task.running) discretiser.correct_for(step, discrete);
  sample_what_follows_time(task, discrete, deadline);
  discrete.processes.clear();
  discrete.events.clear();
  find_features(discrete);
  discrete.is_temporal = true;
  return discrete;
}

Task plain_task(const Task& task, Deadline& deadline) {
  Task plain = discrete_task(task, deadline);
  plain.constraints.clear();
  plain.step_count.reset();
  find_features(plain);
  plain.is_temporal = task.is_temporal;
  return plain;
}

}  // namespace sofai
