#include "pddl/missing_values.h"

#include <bitset>
#include <cmath>

#include "pddl/needed.h"
#include "pddl/object_fluents.h"
#include "pddl/printer.h"
#include "pddl/tables.h"

namespace sofai {
namespace {

using SlotSet = std::bitset<kMaxVariables>;

// Where no static fact lists the arguments, this many of their combinations are tried for each
// value that the function has. That keeps the search linear in the size of the problem.
constexpr std::size_t kTriesPerValue = 8;

SlotSet slots_in(const Pattern& pattern) {
  SlotSet slots;
  for (const Term term : pattern.terms) {
    if (term.is_variable) slots.set(term.index);
  }
  return slots;
}

std::vector<Value>::const_iterator first_value_from(const std::vector<Value>& values, Atom atom) {
  const auto is_before = [](const Value& value, Atom wanted) { return value.first < wanted; };
  return std::lower_bound(values.begin(), values.end(), atom, is_before);
}

std::size_t count_values(const Task& task, const Symbol& function) {
  const bool is_static = function.source == Source::kStaticValue;
  const std::vector<Value>& values = is_static ? task.static_values : task.initial.values;
  return first_value_from(values, function.end()) - first_value_from(values, function.base);
}

// Looks for a binding of one function's variables under which an action would read no value.
class GapSearch {
 public:
  GapSearch(const Task& task, const Action& action, const Pattern& function, Deadline& deadline)
      : task_(task), action_(action), function_(function), deadline_(deadline) {}

  std::optional<Atom> run() {
    const SlotSet slots = slots_in(function_);
    const Pattern* listing = nullptr;  // a static precondition with exactly these variables
    SlotSet guarded;
    for (const Condition& condition : action_.precondition) {
      const bool is_static_atom =
          condition.kind == Condition::kAtom && condition.atom.source == Source::kStatic;
      if (!is_static_atom && condition.kind != Condition::kSame) continue;
      const SlotSet own = slots_in(condition.atom);
      if ((own & ~slots).none()) {
        guards_.push_back(&condition);
        guarded |= own;
        if (own == slots && is_positive_atom(condition)) listing = &condition.atom;
      } else if ((own & slots).any() && is_positive_atom(condition)) {
        return std::nullopt;  // only a join could tell which arguments it allows
      }
    }
    const std::size_t values = count_values(task_, task_.symbols[function_.symbol]);
    for (const Variable& parameter : action_.parameters) {
      if (!slots[parameter.slot]) continue;
      if (parameter.type == kObjectType && !guarded[parameter.slot] && values > 0) {
        return std::nullopt;  // the function may be meant for only some objects
      }
      parameters_.push_back(&parameter);
    }
    tries_left_ = kTriesPerValue * (values + task_.object_names.size() + 1);
    const bool is_found = listing ? try_facts(*listing, values) : try_objects(0);
    return is_found ? std::optional(function_.ground(binding_)) : std::nullopt;
  }

 private:
  bool try_facts(const Pattern& listing, std::size_t values) {
    const Symbol& symbol = task_.symbols[listing.symbol];
    const Span<Atom> facts = atoms_of(symbol, task_.static_facts);
    if (facts.size() == values) return false;  // one for each, as is usual
    const auto has_its_type = [&](const Variable* parameter) {
      return task_.types[parameter->type].has(binding_[parameter->slot]);
    };
    for (const Atom fact : facts) {
      deadline_.tick(listing.terms.size());
      for (std::size_t index = 0; index < listing.terms.size(); ++index) {
        const Term term = listing.terms[index];
        if (term.is_variable) binding_[term.index] = symbol.argument(fact, index);
      }
      if (std::all_of(parameters_.begin(), parameters_.end(), has_its_type) && is_gap())
        return true;
    }
    return false;
  }

  // No object is used twice, since tables such as distances often leave out their diagonal.
  bool try_objects(std::size_t depth) {
    if (depth == parameters_.size()) return is_gap();
    for (const ObjectId object : task_.types[parameters_[depth]->type].objects) {
      if (tries_left_ == 0) return false;
      --tries_left_;
      deadline_.tick(1 + depth);
      const auto has_it = [&](const Variable* earlier) {
        return binding_[earlier->slot] == object;
      };
      if (std::any_of(parameters_.begin(), parameters_.begin() + depth, has_it)) continue;
      binding_[parameters_[depth]->slot] = object;
      if (try_objects(depth + 1)) return true;
    }
    return false;
  }

  bool is_gap() const {
    deadline_.tick(8 + guards_.size());
    for (const Condition* guard : guards_) {
      const std::vector<Term>& terms = guard->atom.terms;
      const bool is_true = guard->kind == Condition::kSame
                               ? terms[0].in(binding_) == terms[1].in(binding_)
                               : task_.static_set.contains(guard->atom.ground(binding_));
      if (is_true == guard->negated) return false;
    }
    const std::vector<TypeId>& declared = task_.symbols[function_.symbol].types;
    for (std::size_t index = 0; index < declared.size(); ++index) {
      if (!task_.types[declared[index]].has(function_.terms[index].in(binding_))) return false;
    }
    return std::isnan(initial_value(task_, function_.ground(binding_)));
  }

  const Task& task_;
  const Action& action_;
  const Pattern& function_;
  Deadline& deadline_;
  std::vector<const Variable*> parameters_;  // those that the function mentions
  std::vector<const Condition*> guards_;     // static literals that mention no others
  Binding binding_{};
  std::size_t tries_left_ = 0;
};

// Whether the problem leaves the action out, by having none of the objects or facts that it needs.
bool is_left_out(const Task& task, const Action& action) {
  const auto lacks_facts = [&](const Condition& condition) {
    return is_positive_atom(condition) && condition.atom.source == Source::kStatic &&
           !has_initial_facts(task, condition.atom.symbol);
  };
  return parameter_without_objects(task, action) ||
         std::any_of(action.precondition.begin(), action.precondition.end(), lacks_facts);
}

bool has_numbers(const Effect& top) {
  bool is_found = false;
  each_effect(top, [&](const Effect& effect) {
    is_found |= !effect.updates.empty();
    for (const Condition& condition : effect.conditions) is_found |= !condition.sides.empty();
  });
  return is_found;
}

// An action without effects that applies just when a nested effect of `outer` happens.
Action guard_of(const Effect& effect, const Action& outer) {
  Action guard;
  guard.parameters = outer.parameters;
  guard.parameters.insert(guard.parameters.end(), effect.variables.begin(), effect.variables.end());
  guard.precondition = outer.precondition;
  guard.precondition.insert(guard.precondition.end(), effect.conditions.begin(),
                            effect.conditions.end());
  return guard;
}

// A comparison counts only as a conjunct, and not where it stands under `or` or a quantifier.
class MissingValueFinder {
 public:
  MissingValueFinder(const Task& task, const std::vector<bool>& is_assigned, Deadline& deadline)
      : task_(task), deadline_(deadline), is_settled_(is_assigned) {}

  std::vector<Finding> run() {
    for (reader_ = {Owner::kAction}; reader_.index < task_.actions.size(); ++reader_.index) {
      const Action& action = task_.actions[reader_.index];
      check(action.precondition, action, Harm::kBlocksStep);
      check(action.effect, action);
    }
    for (reader_ = {Owner::kProcess}; reader_.index < task_.processes.size(); ++reader_.index) {
      const Action& process = task_.processes[reader_.index];
      check(process.precondition, process, Harm::kOther);
      for (const Update& update : process.effect.updates) {
        check(update.function, process, Harm::kStartsFromZero);
        check(update.amount, process, Harm::kOther);
      }
    }
    const Action no_action;
    reader_ = {Owner::kGoal};
    check(task_.goals, no_action, Harm::kOther);
    reader_ = {Owner::kMetric};
    if (task_.metric) check(task_.metric->expression, no_action, Harm::kOther);
    return std::move(findings_);
  }

 private:
  void check(const Effect& effect, const Action& guard) {
    for (const Update& update : effect.updates) {
      check(update.function, guard, Harm::kBlocksStep);
      check(update.amount, guard, Harm::kBlocksStep);
    }
    for (const Effect& inner : effect.nested) {
      if (!has_numbers(inner)) continue;
      deadline_.tick(32 + 8 * guard.precondition.size());
      const Action inner_guard = guard_of(inner, guard);
      check(inner.conditions, inner_guard, Harm::kOther);
      check(inner, inner_guard);
    }
  }

  void check(const std::vector<Condition>& conditions, const Action& guard, Harm harm) {
    for (const Condition& condition : conditions) {
      if (condition.moment == Moment::kOverAll && !condition.sides.empty()) {
        deadline_.tick(task_.static_values.size());
        if (!surely_takes_time(task_, guard)) continue;
      }
      for (const Expression& side : condition.sides) check(side, guard, harm);
    }
  }

  void check(const Expression& expression, const Action& guard, Harm harm) {
    each_expression(expression, [&](const Expression& inner) {
      if (inner.kind == Expression::kFunction) check(inner.function, guard, harm);
    });
  }

  void check(const Pattern& function, const Action& guard, Harm harm) {
    if (is_settled_[function.symbol] || task_.symbols[function.symbol].is_tally) return;
    if (findings_.size() == kMostFindingsOfAKind || has_terms(function, guard)) return;
    deadline_.tick(32 + guard.precondition.size());
    const std::optional<Atom> gap = GapSearch(task_, guard, function, deadline_).run();
    if (!gap || is_left_out(task_, guard)) return;
    is_settled_[function.symbol] = true;
    const std::string text = written(task_, function, scope_of(guard));
    findings_.push_back(missing_value(task_, reader_, text, *gap, harm));
  }

  // Only a search could tell which values an object fluent among its arguments takes.
  bool has_terms(const Pattern& function, const Action& guard) const {
    const SlotSet slots = slots_in(function);
    const auto is_its_term = [&](const Variable& variable) {
      return slots[variable.slot] && stands_for_a_term(variable);
    };
    return is_table(task_.symbols[function.symbol]) ||
           std::any_of(guard.parameters.begin(), guard.parameters.end(), is_its_term);
  }

  const Task& task_;
  Deadline& deadline_;
  std::vector<bool> is_settled_;  // by symbol: an action assigns it, or it is reported already
  Owner reader_{Owner::kAction};
  std::vector<Finding> findings_;
};

}  // namespace

double initial_value(const Task& task, Atom fluent) {
  if (const double* value = task.static_value_map.find(fluent)) return *value;
  const auto found = first_value_from(task.initial.values, fluent);
  if (found != task.initial.values.end() && found->first == fluent) return found->second;
  for (const auto& [tally, value] : task.tallies) {
    if (tally == fluent) return value;
  }
  return std::nan("");
}

bool has_all_values(const Task& task, SymbolId function) {
  const Symbol& symbol = task.symbols[function];
  double arguments = 1;
  for (const TypeId type : symbol.types) arguments *= task.types[type].objects.size();
  return count_values(task, symbol) >= arguments;
}

Finding missing_value(const Task& task, Owner reader, const std::string& function, Atom missing,
                      Harm harm) {
  std::string message = name_of(task, reader) + " reads " + Printer(task).atom(missing) +
                        ", which has no value in :init";
  if (harm == Harm::kStartsFromZero) message += "; it starts from 0 once it has a rate";
  if (harm == Harm::kBlocksStep) message += "; a step that reads it cannot apply";
  return {place_of(task, reader, function), message};
}

std::vector<Finding> find_missing_values(const Task& task, const std::vector<bool>& is_assigned,
                                         Deadline& deadline) {
  return MissingValueFinder(task, is_assigned, deadline).run();
}

}  // namespace sofai
