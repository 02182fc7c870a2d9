#include "pddl/held_fluents.h"

#include "pddl/editor.h"
#include "pddl/object_fluents.h"
#include "pddl/patterns.h"

namespace sofai {
namespace {

// The effect that joins all that the action surely does at its end, or null.
template <class A>
auto* plain_end_of(A& action) {
  auto& effects = action.effect.nested;
  const auto found = std::find_if(effects.begin(), effects.end(), [](const Effect& effect) {
    return effect.moment == Moment::kEnd && is_unconditional(effect);
  });
  return found == effects.end() ? nullptr : &*found;
}

// The fluents that the action's end assigns in the belief that the step has held them.
std::vector<Pattern> fluents_held_by(const Task& task, const Action& action, Deadline& deadline) {
  std::vector<Pattern> fluents;
  const Effect* end = plain_end_of(action);
  if (!end) return fluents;
  for (const Pattern& add : end->adds) {
    if (!is_object_fluent(task, add)) continue;
    deadline.tick(action.precondition.size() + end->nested.size());
    const Pattern fluent = without_value(add);
    const auto fixes_it = [&](const Condition& condition) {
      return condition.moment == Moment::kEnd && value_in(condition, fluent);
    };
    const auto clears_it = [&](const Effect& inner) {
      return inner.conditions.empty() && inner.variables.size() == 1 &&
             stands_for_a_term(inner.variables[0]) && is_about(inner.deletes[0], fluent);
    };
    if (std::none_of(action.precondition.begin(), action.precondition.end(), fixes_it) &&
        std::none_of(end->nested.begin(), end->nested.end(), clears_it)) {
      fluents.push_back(fluent);
    }
  }
  return fluents;
}

void clear_at_ends(Task& task, const std::set<SymbolId>& symbols, Deadline& deadline) {
  for (Action& action : task.actions) {
    for (const Pattern& fluent : fluents_held_by(task, action, deadline)) {
      if (symbols.count(fluent.symbol) == 0) continue;
      const Variable value = variable_for(task, fluent, scope_of(action), action.parameters.size());
      plain_end_of(action)->nested.push_back(clearing(fluent, value));
    }
  }
}

// The symbols of the fluents that running steps should hold alone, and do not.
std::set<SymbolId> symbols_of_lost_holds(const Task& task, Deadline& deadline) {
  std::set<SymbolId> symbols;
  std::set<std::pair<SymbolId, std::vector<ObjectId>>> held;
  Binding binding{};
  for (const RunningStep& step : task.running) {
    const Action& action = step.bind(task, binding);
    for (const Pattern& fluent : fluents_held_by(task, action, deadline)) {
      std::vector<ObjectId> arguments;
      for (const Term term : fluent.terms) arguments.push_back(term.in(binding));
      const Span<Atom> values =
          values_among(task.initial.facts, task.symbols[fluent.symbol], arguments);
      bool is_as_left = values.empty();
      for (const Pattern& gone : plain_end_of(action)->deletes) {
        if (is_about(gone, fluent))
          is_as_left = !values.empty() && values[0] == gone.ground(binding);
      }
      if (!held.emplace(fluent.symbol, arguments).second || !is_as_left)
        symbols.insert(fluent.symbol);
    }
  }
  return symbols;
}

}  // namespace

void HoldFinder::note(Action& action, const std::vector<ObjectAssignment>& assignments,
                      Deadline& deadline) {
  for (const ObjectAssignment& assignment : assignments) {
    Fluent& fluent = fluents_[assignment.fluent.symbol];
    if (const std::optional<Term> old = assignment.old_value) {
      if (!old->is_variable) {
        fluent.needed_values.insert(old->index);
      } else {
        const bool is_parameter = old->index < action.parameters.size();
        fluent.needed_types.insert(is_parameter ? action.parameters[old->index].type : kObjectType);
      }
      continue;
    }
    deadline.tick(assignments.size());
    const auto start = std::find_if(assignments.begin(), assignments.end(), [&](const auto& each) {
      return each.moment() == Moment::kStart && each.is_unconditional() &&
             are_written_alike(each.fluent, assignment.fluent);
    });
    if (!may_end_a_hold(assignment) || start == assignments.end()) {
      fluent.may_be_disturbed = true;
    } else if (start->value) {
      plain_end_of(action)->deletes.push_back(with_value(start->fluent, *start->value));
      fluent.may_be_disturbed |= start->value->is_variable;
      if (!start->value->is_variable) fluent.held_values.insert(start->value->index);
    }
  }
}

void HoldFinder::finish(Task& task, Deadline& deadline) const {
  std::set<SymbolId> disturbed;
  for (const auto& [symbol, fluent] : fluents_) {
    if (fluent.may_be_disturbed) disturbed.insert(symbol);
    for (const ObjectId value : fluent.held_values) {
      deadline.tick(1 + fluent.needed_types.size());
      if (fluent.needed_values.count(value) > 0) disturbed.insert(symbol);
      for (const TypeId type : fluent.needed_types) {
        if (task.types[type].has(value)) disturbed.insert(symbol);
      }
    }
  }
  if (!disturbed.empty()) clear_at_ends(task, disturbed, deadline);
}

Task allowing_for_broken_holds(Task task, Deadline& deadline) {
  if (!task.is_temporal || task.features.count("object-fluents") == 0) return task;
  std::set<SymbolId> held;
  for (const Action& action : task.actions) {
    for (const Pattern& each : fluents_held_by(task, action, deadline)) held.insert(each.symbol);
  }
  std::set<SymbolId> broken = symbols_of_lost_holds(task, deadline);
  for (const TimedLiteral& literal : task.timed_literals) {
    if (held.count(pattern_of(literal).symbol) > 0) broken.insert(pattern_of(literal).symbol);
  }
  if (broken.empty()) return task;
  TaskEditor editor(task, deadline);
  clear_at_ends(editor.formulas(), broken, deadline);
  Task result = editor.finish();
  result.warnings = task.warnings;
  return result;
}

}  // namespace sofai
