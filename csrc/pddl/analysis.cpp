#include "pddl/analysis.h"

#include <cmath>
#include <unordered_set>

#include "pddl/printer.h"

namespace sofai {
namespace {

template <class Visit>
void each_update(const Task& task, Visit visit) {
  each_schema(task, [&](const Action& action) {
    each_effect(action.effect, [&](const Effect& effect) {
      for (const Update& update : effect.updates) visit(update);
    });
  });
}

const char* feature_of(const Condition& condition) {
  switch (condition.kind) {
    case Condition::kAtom:
      return condition.negated ? "negative-conditions" : nullptr;
    case Condition::kSame:
      return "equality";
    case Condition::kCompare:
      return is_duration_constraint(condition) ? nullptr : "numeric-fluents";
    case Condition::kOr:
      return "disjunctive-conditions";
    case Condition::kExists:
      return condition.is_agreement ? nullptr : "existential-conditions";
    case Condition::kForall:
      return "universal-conditions";
    default:
      return nullptr;
  }
}

// Whether every numeric effect increases (total-cost) by a fixed amount that is not negative.
bool has_plain_costs(const Task& task, bool& fractional) {
  bool plain = true;
  std::vector<bool> is_cost(task.symbols.size());
  const auto note_cost = [&](double cost) {
    plain &= cost >= 0;
    fractional |= cost != std::floor(cost);
  };
  each_update(task, [&](const Update& update) {
    const Symbol& counter = task.symbols[update.function.symbol];
    const Expression& amount = update.amount;
    plain &= counter.is_tally && counter.name == "total-cost" && update.kind == Update::kIncrease;
    if (amount.kind == Expression::kNumber) {
      note_cost(amount.number);
    } else if (amount.kind == Expression::kFunction) {
      is_cost[amount.function.symbol] = true;
    } else {
      plain = false;
    }
  });
  for (const auto& [atom, value] : task.static_values) {
    if (is_cost[task.symbol_of(atom)]) note_cost(value);
  }
  return plain;
}

void find_constraint_features(Task& task) {
  for (const Constraint& constraint : task.constraints) {
    if (!constraint.is_hard()) task.features.insert("preferences");
    if (constraint.section != Constraint::kGoal) task.features.insert("constraints");
    task.has_quantifiers |= !constraint.variables.empty();
    for (const Modality& part : constraint.parts) task.has_quantifiers |= !part.variables.empty();
  }
  each_update(task, [&](const Update& update) {
    const bool counts = task.symbols[update.function.symbol].role == Symbol::kViolations;
    if (counts) task.features.insert("preferences");
  });
}

void find_numeric_features(Task& task) {
  bool fractional = false;
  if (!has_plain_costs(task, fractional) || task.features.count("continuous-effects") ||
      !task.processes.empty()) {
    task.features.insert("numeric-fluents");
    return;
  }
  if (!task.metric) return;
  const Expression& measure = task.metric->expression;
  if (task.metric->minimize && measure.kind == Expression::kTotalTime) return;
  if (!task.metric->minimize || measure.kind != Expression::kFunction ||
      task.symbols[measure.function.symbol].name != "total-cost") {
    task.features.insert("numeric-fluents");
    return;
  }
  task.total_cost = measure.function.base;
  task.features.insert("action-costs");
  if (fractional) task.features.insert("fractional-costs");
}

}  // namespace

void stratify(Task& task, const Declarations& declarations, Deadline& deadline) {
  const std::size_t most = std::min(task.rules.size(), kMaxStrata);
  for (bool changed = true; changed;) {
    changed = false;
    for (const Rule& rule : task.rules) {
      Symbol& head = task.symbols[rule.head.symbol];
      each_condition(rule.body, [&](const Condition& condition) {
        deadline.tick();
        if (condition.kind != Condition::kAtom) return;
        const Symbol& used = task.symbols[condition.atom.symbol];
        if (used.source != Source::kDerived) return;
        if (used.stratum + condition.negated <= head.stratum) return;
        head.stratum = used.stratum + condition.negated;
        changed = true;
      });
      if (head.stratum < most) continue;
      declarations.place(rule.head.symbol)
          .fail("the derived predicates cannot be stratified: " + quoted(head.name) +
                " rests on a predicate that depends on its own negation" +
                (most == kMaxStrata ? ", or on over " + counted(most, "layer") + " of them" : ""));
    }
  }
}

void find_tallies(Task& task) {
  for (Symbol& symbol : task.symbols) {
    symbol.is_tally = symbol.source == Source::kFluentValue && symbol.types.empty() &&
                      symbol.role != Symbol::kMark;
  }
  const auto read = [&](const Expression& expression) {
    each_expression(expression, [&](const Expression& inner) {
      if (inner.kind == Expression::kFunction) task.symbols[inner.function.symbol].is_tally = false;
    });
  };
  each_update(task, [&](const Update& update) { read(update.amount); });
  each_condition_list(task, [&](const std::vector<Condition>& conditions) {
    each_condition(conditions, [&](const Condition& condition) {
      for (const Expression& side : condition.sides) read(side);
    });
  });
}

std::vector<bool> symbols_changed_by_actions(const Task& task) {
  std::vector<bool> is_changed(task.symbols.size());
  each_schema(task, [&](const Action& action) {
    each_effect(action.effect, [&](const Effect& effect) {
      for (const Pattern& add : effect.adds) is_changed[add.symbol] = true;
      for (const Pattern& gone : effect.deletes) is_changed[gone.symbol] = true;
      for (const Update& update : effect.updates) is_changed[update.function.symbol] = true;
    });
  });
  return is_changed;
}

void drop_repeated_goals(Task& task, Deadline& deadline) {
  FlatMap<char> literals;
  literals.reserve(task.goals.size());
  std::unordered_set<std::string> formulas;
  const auto is_repeated = [&](const Condition& goal) {
    deadline.tick(8);
    if (goal.kind != Condition::kAtom) return !formulas.insert(Printer(task).text(goal)).second;
    const std::uint64_t literal = 2 * goal.atom.base + goal.negated;
    if (literals.find(literal)) return true;
    literals[literal] = 1;
    return false;
  };
  std::vector<Condition>& goals = task.goals;
  goals.erase(std::remove_if(goals.begin(), goals.end(), is_repeated), goals.end());
}

void find_features(Task& task) {
  task.features.clear();
  task.has_quantifiers = false;
  task.total_cost.reset();
  each_condition_list(task, [&](const std::vector<Condition>& conditions) {
    each_condition(conditions, [&](const Condition& condition) {
      if (const char* feature = feature_of(condition)) task.features.insert(feature);
      if (condition.kind == Condition::kForall && condition.parts.size() != 1) {
        task.features.insert("disjunctive-conditions");
      }
    });
  });
  task.is_hybrid = !task.processes.empty() || !task.events.empty();
  each_schema(task, [&](const Action& action) {
    each_effect(action.effect, [&](const Effect& effect) {
      if (!effect.variables.empty()) task.features.insert("universal-effects");
      if (!effect.conditions.empty()) task.features.insert("conditional-effects");
      if (effect.moment != Moment::kOverAll) return;
      task.features.insert("continuous-effects");
      task.is_hybrid = true;
    });
  });
  if (!task.processes.empty()) task.features.insert("processes");
  if (!task.events.empty()) task.features.insert("events");
  for (const Symbol& symbol : task.symbols) {
    if (symbol.role == Symbol::kObjectFluent) task.features.insert("object-fluents");
  }
  find_constraint_features(task);
  const auto is_durative = [](const Action& action) { return action.is_durative; };
  const bool has_durations = std::any_of(task.actions.begin(), task.actions.end(), is_durative);
  if (has_durations) task.features.insert("durative-actions");
  if (!task.timed_literals.empty()) task.features.insert("timed-initial-literals");
  task.is_temporal =
      has_durations || task.is_hybrid || !task.timed_literals.empty() || task.is_under_way();
  if (!task.rules.empty()) task.features.insert("derived-predicates");
  for (const char* feature : {"existential-conditions", "universal-conditions", "universal-effects",
                              "derived-predicates"}) {
    task.has_quantifiers |= task.features.count(feature) > 0;
  }
  find_numeric_features(task);
}

bool is_static(const Condition& condition, bool with_numbers) {
  if (condition.kind == Condition::kAtom) return condition.atom.source == Source::kStatic;
  if (condition.kind == Condition::kCompare) {
    return with_numbers &&
           std::none_of(condition.sides.begin(), condition.sides.end(), reads_a_fluent);
  }
  const auto is_static_too = [&](const Condition& part) { return is_static(part, with_numbers); };
  return std::all_of(condition.parts.begin(), condition.parts.end(), is_static_too);
}

bool reads_a_fluent(const Expression& expression) {
  bool reads = false;
  each_expression(expression, [&](const Expression& part) {
    reads |= part.kind == Expression::kFunction && part.function.source == Source::kFluentValue;
  });
  return reads;
}

bool has_continuous_effect(const Action& action) {
  const auto is_continuous = [](const Effect& effect) { return effect.moment == Moment::kOverAll; };
  return std::any_of(action.effect.nested.begin(), action.effect.nested.end(), is_continuous);
}

}  // namespace sofai
