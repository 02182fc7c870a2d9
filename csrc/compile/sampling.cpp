#include "compile/sampling.h"

#include "compile/logic.h"
#include "pddl/clock.h"
#include "pddl/patterns.h"
#include "pddl/uses.h"
#include "validate/validator.h"

namespace sofai {
namespace {

// Samples lie a unit apart at first, and later this part of the time so far.
constexpr double kFinestSpacing = 0.01;
// A unit is this part of a typical duration, and the last sample is this many units ahead.
constexpr double kUnitsPerDuration = 16, kHorizon = 1e5;
// With many fluents the samples are further apart, so that there are about this many in all.
constexpr double kMostLiterals = 20'000;

template <class Visit>
void each_written(const Action& action, const Visit& visit) {
  each_effect(action.effect, [&](const Effect& effect) {
    for (const Pattern& add : effect.adds) visit(add.symbol);
    for (const Pattern& gone : effect.deletes) visit(gone.symbol);
    for (const Update& update : effect.updates) visit(update.function.symbol);
  });
}

// By symbol: whether a plan can make a difference to it.
std::vector<bool> find_controlled(const Task& task) {
  std::vector<bool> is_controlled;
  for (const Symbol& symbol : task.symbols)
    is_controlled.push_back(symbol.source == Source::kDerived);
  bool has_grown = true;
  const auto control = [&](SymbolId symbol) {
    has_grown |= !is_controlled[symbol];
    is_controlled[symbol] = true;
  };
  for (const Action& action : task.actions) each_written(action, control);
  while (std::exchange(has_grown, false)) {
    each_use(task, [&](const Use& use) {
      if (use.role == Use::kEquated || !is_controlled[use.pattern.symbol]) return;
      if (use.owner.kind == Owner::kProcess) each_written(task.processes[use.owner.index], control);
      if (use.owner.kind == Owner::kEvent) each_written(task.events[use.owner.index], control);
    });
  }
  return is_controlled;
}

// By symbol: whether processes or events change it, and nothing that a plan does.
std::vector<bool> find_sampled(const Task& task) {
  const std::vector<bool> is_controlled = find_controlled(task);
  std::vector<bool> is_sampled(task.symbols.size());
  const auto note = [&](SymbolId symbol) { is_sampled[symbol] = !is_controlled[symbol]; };
  for (const Action& process : task.processes) each_written(process, note);
  for (const Action& event : task.events) each_written(event, note);
  return is_sampled;
}

// The median of the durations that are written as a number or as a table of them, or else 1.
double typical_duration(const Task& task) {
  std::vector<double> durations;
  for (const Action& action : task.actions) {
    for (const Condition& condition : action.precondition) {
      if (!is_duration_constraint(condition)) continue;
      const Expression& bound = condition.sides[1];
      if (bound.kind == Expression::kNumber && bound.number > 0) durations.push_back(bound.number);
      if (bound.kind != Expression::kFunction) continue;
      for (const auto& [function, value] : task.static_values) {
        if (value > 0 && task.symbol_of(function) == bound.function.symbol)
          durations.push_back(value);
      }
    }
  }
  if (durations.empty()) return 1;
  std::nth_element(durations.begin(), durations.begin() + durations.size() / 2, durations.end());
  return durations[durations.size() / 2];
}

// The task with nothing in it but what happens by itself.
Task left_alone(const Task& task, const std::vector<bool>& is_sampled) {
  Task alone = task;
  alone.running.clear();
  alone.constraints.clear();
  for (auto* all : {&alone.processes, &alone.events}) {
    const auto is_of_no_concern = [&](const Action& action) {
      bool is_sampled_here = false;
      each_written(action, [&](SymbolId symbol) { is_sampled_here |= is_sampled[symbol]; });
      return !is_sampled_here;
    };
    all->erase(std::remove_if(all->begin(), all->end(), is_of_no_concern), all->end());
  }
  return alone;
}

// That of an atom is 0 or 1.
double sample_of(const Task& task, const World& world, Atom atom) {
  return task.symbols[task.symbol_of(atom)].is_function() ? world.value(atom) : world.has(atom);
}

Effect setting(const Pattern& atom, double value) {
  Effect effect;
  if (atom.source == Source::kFluentValue) {
    effect.updates.push_back({Update::kAssign, atom, logic::number(value)});
  } else {
    (value == 1 ? effect.adds : effect.deletes).push_back(atom);
  }
  return effect;
}

// Timed literals go on after a plan's end, but processes do not. So the goal is left to the
// validator, and in the metric a fluent is taken to go on as it begins.
void leave_out_of_the_end(const std::vector<bool>& is_sampled, const World& soon, double elapsed,
                          Task& discrete, Deadline& deadline) {
  const auto reads_a_number = [&](const Condition& goal) {
    bool reads = false;
    each_pattern_of_condition(goal, [&](const Pattern& pattern) {
      reads |= pattern.source == Source::kFluentValue && is_sampled[pattern.symbol];
    });
    return reads;
  };
  std::vector<Condition>& goals = discrete.goals;
  goals.erase(std::remove_if(goals.begin(), goals.end(), reads_a_number), goals.end());
  if (!discrete.metric) return;
  World first(discrete, deadline);
  first.reset();
  each_expression(discrete.metric->expression, [&](Expression& part) {
    if (part.kind != Expression::kFunction || !is_sampled[part.function.symbol]) return;
    const double rate =
        (soon.value(part.function.base) - first.value(part.function.base)) / elapsed;
    part = logic::operation(logic::number(rate), Expression::kMultiply,
                            {Expression::kTotalTime, 0, {}, {}});
  });
}

}  // namespace

void sample_what_follows_time(const Task& task, Task& discrete, Deadline& deadline) {
  const std::vector<bool> is_sampled = find_sampled(task);
  if (std::find(is_sampled.begin(), is_sampled.end(), true) == is_sampled.end()) return;
  std::vector<TimedLiteral>& literals = discrete.timed_literals;
  const auto is_replaced = [&](const TimedLiteral& literal) {
    return is_sampled[pattern_of(literal).symbol];
  };
  literals.erase(std::remove_if(literals.begin(), literals.end(), is_replaced), literals.end());

  const Task alone = left_alone(task, is_sampled);
  Validator validator(alone, deadline);
  const auto run_until = [&](double time) {
    validator.check(Plan(), {}, deadline, kDefaultTolerance, {time, RunScope::kNothing});
    return !validator.fault;
  };
  const double unit = std::max(typical_duration(task) / kUnitsPerDuration, 0.01);
  run_until(task.time + unit);
  leave_out_of_the_end(is_sampled, validator.world, unit, discrete, deadline);

  World first(task, deadline);
  first.reset();
  std::vector<Value> last;  // of each atom that is sampled
  for (const SymbolId id : task.symbol_ids()) {
    const Symbol& symbol = task.symbols[id];
    if (!is_sampled[id] || symbol.size > kMostLiterals) continue;
    for (Atom atom = symbol.base; atom < symbol.end(); ++atom) {
      last.emplace_back(atom, sample_of(task, first, atom));
    }
  }
  double spacing = kFinestSpacing;
  for (double ahead = unit; ahead < kHorizon * unit; ahead += std::max(unit, spacing * ahead)) {
    const double time = std::round(100 * (task.time + ahead)) / 100 + 0.005;  // at no step's time
    if (!run_until(time)) break;
    deadline.tick(4 * last.size());
    for (auto& [atom, known] : last) {
      const double value = sample_of(task, validator.world, atom);
      if (std::isnan(value) || std::exchange(known, value) == value) continue;
      literals.push_back({time, setting(ground_pattern(task, atom), value)});
    }
    spacing = kFinestSpacing * (1 + 100 * literals.size() / kMostLiterals);
  }
  const auto is_earlier = [](const auto& a, const auto& b) { return a.time < b.time; };
  std::stable_sort(literals.begin(), literals.end(), is_earlier);
}

}  // namespace sofai
