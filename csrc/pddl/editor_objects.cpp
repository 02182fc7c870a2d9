// The part of TaskEditor that is about object fluents.
#include "pddl/blaming.h"
#include "pddl/editor.h"
#include "pddl/held_fluents.h"
#include "pddl/initial_state.h"
#include "pddl/object_fluents.h"
#include "pddl/patterns.h"
#include "pddl/tables.h"

namespace sofai {

Task with_object_fluents_updated(Task task, Deadline& deadline) {
  if (const std::optional<ChangingTable> changing = find_changing_table(task)) {
    throw EditError(quoted(task.symbols[changing->part].name) +
                    " cannot change, since a duration or the metric reads it in a term with an "
                    "object fluent as an argument");
  }
  fill_tables(task, deadline);
  return allowing_for_broken_holds(std::move(task), deadline);
}

bool TaskEditor::is_object_fluent(const NamedAtom& function) const {
  if (function.empty() || task_.features.count("object-fluents") == 0) return false;
  const std::string name = in_lower_case(function[0]);
  deadline_.tick(task_.symbols.size());
  return std::any_of(task_.symbols.begin(), task_.symbols.end(), [&](const Symbol& symbol) {
    return symbol.role == Symbol::kObjectFluent && symbol.name == name;
  });
}

void TaskEditor::set_object_value(const NamedAtom& fluent, std::string_view value) {
  blaming(fluent, [&] { object_values_.push_back(object_value(fluent, value)); });
}

TaskEditor::ObjectValue TaskEditor::object_value(const NamedAtom& fluent,
                                                 std::string_view value) const {
  if (!is_object_fluent(fluent)) throw EditError("expected a number, found " + quoted(value));
  ObjectValue result{find_symbol(fluent, /*function=*/true), {}, kNone};
  const Symbol& symbol = task_.symbols[result.symbol];
  for (std::size_t index = 1; index < fluent.size(); ++index) {
    result.arguments.push_back(find_argument(symbol, index - 1, fluent[index]));
  }
  if (in_lower_case(value) != kUndefinedWord || task_.object_names.find(value) != kNone) {
    result.value = find_argument(symbol, result.arguments.size(), value);
  }
  return result;
}

void TaskEditor::add_timed_object_value(const NamedTimedLiteral& named) {
  const ObjectValue given = object_value(named.change.atom, named.change.object);
  Pattern fluent;
  fluent.symbol = given.symbol;
  for (const ObjectId object : given.arguments) fluent.terms.push_back({false, object});
  needs_new_numbers_ = true;
  add_timed_value(task_, named.time + 0.0, fluent, given.value, deadline_);
}

// A timed value must also take away a value that did not exist when it was stated.
void TaskEditor::extend_timed_values(ObjectId object) {
  if (task_.timed_literals.empty() || task_.features.count("object-fluents") == 0) return;
  deadline_.tick(16 * task_.timed_literals.size());
  std::vector<TimedLiteral> more;
  for (const TimedLiteral* literal : stated_literals(task_)) {
    const Pattern& atom = pattern_of(*literal);
    if (!sofai::is_object_fluent(task_, atom)) continue;
    if (!task_.types[task_.symbols[atom.symbol].types.back()].has(object)) continue;
    more.push_back({literal->time, {}});
    more.back().effect.deletes.push_back(with_value(without_value(atom), {false, object}));
  }
  for (TimedLiteral& literal : more) add_timed_literal(std::move(literal));
}

// Turns the new values into facts, and removes those of the old ones. The latest change counts.
void TaskEditor::replace_object_values() {
  std::set<std::pair<SymbolId, std::vector<ObjectId>>> replaced;
  for (auto given = object_values_.rbegin(); given != object_values_.rend(); ++given) {
    deadline_.tick(32);
    if (!replaced.emplace(given->symbol, given->arguments).second) continue;
    const Symbol& symbol = base_.symbols[given->symbol];
    const auto& facts = symbol.source == Source::kStatic ? base_.static_facts : state_->facts;
    for (const Atom old : values_among(facts, symbol, given->arguments)) removed_facts_[old] = 1;
    if (given->value == kNone) continue;
    given->arguments.push_back(given->value);
    add_fact(given->symbol, given->arguments);
  }
}

}  // namespace sofai
