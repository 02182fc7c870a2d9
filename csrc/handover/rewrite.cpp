#include "handover/rewrite.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <tuple>

#include "handover/costs.h"
#include "pddl/analysis.h"
#include "pddl/writer.h"

namespace sofai {
namespace {

Condition literal_of(Pattern atom, bool negated) {
  Condition literal;
  literal.kind = Condition::kAtom;
  literal.negated = negated;
  literal.atom = std::move(atom);
  return literal;
}

bool does_nothing(const Effect& effect) {
  return effect.adds.empty() && effect.deletes.empty() && effect.nested.empty();
}

// Adds what `effect` and its nested effects do to `flat`, each under all the variables and
// conditions around it. Those outside `effect` are in `scope`.
void flatten(Effect effect, Effect scope, std::vector<Effect>& flat) {
  scope.variables.insert(scope.variables.end(), effect.variables.begin(), effect.variables.end());
  scope.conditions.insert(scope.conditions.end(), effect.conditions.begin(),
                          effect.conditions.end());
  if (!effect.adds.empty() || !effect.deletes.empty() || !effect.updates.empty()) {
    Effect& own = flat.emplace_back(scope);
    own.adds = std::move(effect.adds);
    own.deletes = std::move(effect.deletes);
    own.updates = std::move(effect.updates);
  }
  for (Effect& inner : effect.nested) flatten(std::move(inner), scope, flat);
}

// Changes a copy of a task. The copy is fit only to be written: its patterns are not compiled
// again, and its tables for fast look-up are stale.
class Rewriter {
 public:
  Rewriter(const Task& original, Deadline& deadline)
      : original_(original), task_(original), deadline_(deadline) {}

  // Each function becomes a static predicate that says where it has a value, because a step whose
  // cost is undefined cannot be taken.
  void remove_numbers() {
    for (Action& action : task_.actions) {
      deadline_.tick(64);
      for (Pattern& function : remove_updates(action.effect)) {
        action.precondition.push_back(literal_of(std::move(function), false));
      }
      for (Effect& inner : action.effect.nested) remove_nested_updates(inner);
      drop_idle_effects(action.effect);
    }
    if (failed_) task_.goals.push_back(literal_of(*failed_, true));
    for (const SymbolId function : functions_read_) {
      for (const Value& value : values_of(original_, function)) {
        task_.static_facts.push_back(value.first);
      }
    }
    for (Symbol& symbol : task_.symbols) {
      if (symbol.is_function()) symbol.source = Source::kStatic;
    }
    task_.static_values.clear();
    task_.tallies.clear();
    task_.metric.reset();
  }

  // Gives each action one increase of (total-cost), by a number or by a function's value.
  void add_costs(const Costs& costs) {
    Symbol counter;
    counter.name = "total-cost";
    counter.is_tally = true;
    Expression total;
    total.kind = Expression::kFunction;
    total.function = add_symbol(counter, Source::kFluentValue);
    task_.tallies.emplace_back(total.function.base, 0);
    task_.metric = Metric{true, total};
    for (const ActionId id : Ids<ActionId>(costs.by_action.size())) {
      const StepCost& cost = costs.by_action[id];
      Expression amount;
      if (cost.function) {
        amount.kind = Expression::kFunction;
        amount.function = *cost.function;
        amount.function.symbol = table_of(cost, costs);
      } else {
        amount.number = costs.whole(cost.constant);
      }
      task_.actions[id].effect.updates.push_back({Update::kIncrease, total.function, amount});
    }
  }

  void make_goal_an_action() {
    const Pattern reached = add_symbol({}, Source::kFluent);
    Action& action = task_.actions.emplace_back();
    action.precondition = std::move(task_.goals);
    action.effect.adds.push_back(reached);
    task_.goals = {literal_of(reached, false)};
  }

  // PDDL has no "forall" or "when" inside a "when", and Fast Downward fails on some of them.
  void flatten_effects() {
    for (Action& action : task_.actions) {
      deadline_.tick(64);
      std::vector<Effect> flat;
      for (Effect& inner : action.effect.nested) flatten(std::move(inner), {}, flat);
      action.effect.nested = std::move(flat);
    }
  }

  std::pair<std::string, std::string> write() {
    find_features(task_);
    return write_plain(task_, deadline_);
  }

 private:
  // Returns the functions that the updates read.
  std::vector<Pattern> remove_updates(Effect& effect) {
    std::vector<Pattern> read;
    for (const Update& update : effect.updates) {
      each_expression(update.amount, [&](const Expression& inner) {
        if (inner.kind != Expression::kFunction) return;
        read.push_back(inner.function);
        functions_read_.insert(inner.function.symbol);
      });
    }
    effect.updates.clear();
    return read;
  }

  // Under a condition, an undefined cost sets a flag that the goal forbids.
  void remove_nested_updates(Effect& effect) {
    for (Effect& inner : effect.nested) remove_nested_updates(inner);
    drop_idle_effects(effect);
    for (Pattern& function : remove_updates(effect)) {
      if (!failed_) failed_ = add_symbol({}, Source::kFluent);
      Effect& failure = effect.nested.emplace_back();
      failure.conditions.push_back(literal_of(std::move(function), true));
      failure.adds.push_back(*failed_);
    }
  }

  static void drop_idle_effects(Effect& effect) {
    std::vector<Effect>& nested = effect.nested;
    nested.erase(std::remove_if(nested.begin(), nested.end(), does_nothing), nested.end());
  }

  // A function with the whole cost for each value of the one that the action reads.
  SymbolId table_of(const StepCost& cost, const Costs& costs) {
    const SymbolId source = cost.function->symbol;
    const auto [entry, is_new] = tables_.try_emplace({source, cost.constant, cost.factor});
    if (!is_new) return entry->second;
    Symbol like_source = original_.symbols[source];
    like_source.name.clear();
    const Pattern table = add_symbol(like_source, Source::kStaticValue);
    for (const auto& [atom, value] : values_of(original_, source)) {
      deadline_.tick();
      const Atom in_table = atom - like_source.base + table.base;
      task_.static_values.emplace_back(in_table, costs.whole(cost.for_value(value)));
    }
    entry->second = table.symbol;
    return table.symbol;
  }

  // The new symbol's atoms follow all others. The result is its pattern without terms.
  Pattern add_symbol(Symbol symbol, Source source) {
    symbol.source = source;
    symbol.base = task_.symbols.empty() ? 0 : task_.symbols[task_.symbols_by_base.back()].end();
    if (symbol.end() < symbol.base) throw std::length_error("the task has too many possible atoms");
    Pattern pattern;
    pattern.symbol = SymbolId(task_.symbols.size());
    pattern.base = symbol.base;
    task_.symbols_by_base.push_back(pattern.symbol);
    task_.symbols.push_back(std::move(symbol));
    return pattern;
  }

  const Task& original_;
  Task task_;
  Deadline& deadline_;
  std::set<SymbolId> functions_read_;
  std::optional<Pattern> failed_;
  std::map<std::tuple<SymbolId, double, double>, SymbolId> tables_;
};

// Calls `visit` on each literal of a derived predicate among the conditions.
template <class Visit>
void each_derived_literal(const Task& task, const std::vector<Condition>& conditions, Visit visit) {
  each_condition(conditions, [&](const Condition& condition) {
    if (condition.kind != Condition::kAtom) return;
    if (task.symbols[condition.atom.symbol].source == Source::kDerived) visit(condition);
  });
}

// Whether the conditions read `wanted`, themselves or through the rules of what they read.
bool depend_on(const Task& task, const std::vector<Condition>& conditions, SymbolId wanted,
               Deadline& deadline) {
  std::set<SymbolId> seen;
  std::vector<SymbolId> pending;
  const auto note = [&](const Condition& literal) {
    deadline.tick(4);
    if (seen.insert(literal.atom.symbol).second) pending.push_back(literal.atom.symbol);
  };
  each_derived_literal(task, conditions, note);
  while (!pending.empty()) {
    const SymbolId symbol = pending.back();
    pending.pop_back();
    for (const std::uint32_t rule : task.symbols[symbol].rules) {
      each_derived_literal(task, task.rules[rule].body, note);
    }
  }
  return seen.count(wanted) > 0;
}

}  // namespace

std::pair<std::string, std::string> write_rewritten(const Task& task, NumberForm numbers,
                                                    bool goal_as_action, Deadline& deadline) {
  if (task.is_temporal) return write_plain(task, deadline);
  Rewriter rewriter(task, deadline);
  if (numbers != NumberForm::kAsWritten) rewriter.remove_numbers();
  if (numbers == NumberForm::kWholeCosts && task.metric)
    rewriter.add_costs(find_costs(task, deadline));
  const auto is_literal = [](const Condition& goal) {
    return goal.kind == Condition::kAtom || goal.kind == Condition::kCompare;
  };
  if (goal_as_action && !std::all_of(task.goals.begin(), task.goals.end(), is_literal)) {
    rewriter.make_goal_an_action();
  }
  rewriter.flatten_effects();
  return rewriter.write();
}

bool recurses_through_forall(const Task& task, Deadline& deadline) {
  bool recurses = false;
  for (const Rule& rule : task.rules) {
    each_condition(rule.body, [&](const Condition& condition) {
      if (recurses || condition.kind != Condition::kForall) return;
      recurses = depend_on(task, condition.parts, rule.head.symbol, deadline);
    });
  }
  return recurses;
}

bool negates_derived_predicate(const Task& task) {
  bool negates = false;
  each_condition_list(task, [&](const std::vector<Condition>& conditions) {
    each_derived_literal(task, conditions, [&](const Condition& each) { negates |= each.negated; });
  });
  return negates;
}

}  // namespace sofai
