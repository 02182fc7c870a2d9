// The part of FormulaReader that is about object fluents. See pddl/object_fluents.h.
#include "pddl/formula_reader.h"
#include "pddl/held_fluents.h"
#include "pddl/object_fluents.h"
#include "pddl/patterns.h"

namespace sofai {

bool FormulaReader::is_object_term(Node node) const {
  if (!declarations_.has_object_fluents()) return false;
  if (node.is_list()) return declarations_.find_object_fluent(node.head()) != kNone;
  return declarations_.find_object_fluent(node.word()) != kNone &&
         task_.object_names.find(node.word()) == kNone;
}

bool FormulaReader::is_undefined(Node node) const {
  return node.word() == kUndefinedWord && task_.object_names.find(kUndefinedWord) == kNone;
}

Pattern FormulaReader::object_fluent(Node node) {
  deadline_.tick(32);
  Pattern fluent;
  fluent.symbol = declarations_.find_object_fluent(node.is_list() ? node.head() : node.word());
  read_arguments(node, task_.symbols[fluent.symbol].types.size() - 1, fluent);
  return fluent;
}

Pattern FormulaReader::ground_object_fluent(Node node) {
  Pattern fluent = object_fluent(node);
  refuse_lookups(node);
  return fluent;
}

Variable FormulaReader::next_variable_for(const Pattern& fluent, Node place) const {
  if (scope_.size() >= kMaxVariables) {
    place.fail("over the limit of " + counted(kMaxVariables, "variable"));
  }
  Scope scope{};
  for (const Variable& variable : scope_) scope[variable.slot] = &variable;
  return variable_for(task_, fluent, scope, scope_.size());
}

Term FormulaReader::object_term(Node node) {
  const Pattern fluent = object_fluent(node);
  if (const std::optional<Term> known = guards_.known_value(fluent)) return *known;
  return look_up(fluent, node);
}

Term FormulaReader::look_up(const Pattern& fluent, Node place) {
  scope_.push_back(next_variable_for(fluent, place));
  const Term value{true, scope_.back().slot};
  Condition& lookup = lookups_.emplace_back();
  lookup.kind = Condition::kAtom;
  lookup.atom = with_value(fluent, value);
  return value;
}

void FormulaReader::refuse_lookups(Node place) const {
  if (!lookups_.empty()) place.refuse("object fluents as arguments in :init");
}

// See pddl/tables.h.
Pattern FormulaReader::table_for(const Pattern& function, Node place) {
  Pattern table;
  const std::string name = definition_of(function, function.terms.size(), table);
  leave(take_lookups().variables);
  table.symbol = declarations_.add_symbol(place, name, {table.terms.size(), kObjectType}, true);
  return table;
}

// Each parameter that it comes across becomes an argument of `table`.
std::string FormulaReader::definition_of(const Pattern& function, std::size_t arity,
                                         Pattern& table) const {
  const std::size_t parameters = scope_.size() - lookups_.size();
  std::string text = "(" + task_.symbols[function.symbol].name;
  for (const Term term : Span<Term>(function.terms.data(), arity)) {
    if (!term.is_variable) {
      text += " " + task_.object_names[term.index];
    } else if (term.index >= parameters) {
      const Pattern& lookup = lookups_[term.index - parameters].atom;
      text += " " + definition_of(lookup, lookup.terms.size() - 1, table);
    } else {
      const std::size_t index =
          std::find(table.terms.begin(), table.terms.end(), term) - table.terms.begin();
      if (index == table.terms.size()) table.terms.push_back(term);
      text += " ?" + std::to_string(index);
    }
  }
  return text + ")";
}

// That the terms of the latest literal all have values. Their variables stay in scope.
Condition FormulaReader::take_lookups() {
  Condition found;
  found.kind = Condition::kExists;
  found.variables.assign(scope_.end() - lookups_.size(), scope_.end());
  found.parts = std::exchange(lookups_, {});
  sort_by_level(found.parts, found.variables);
  return found;
}

// An atom is false where one of its terms is undefined, and its negation is then true. A comparison
// has an undefined side there, so that neither it nor its negation holds.
Condition FormulaReader::with_lookups(Condition literal) {
  const bool is_denied = literal.negated && literal.kind != Condition::kCompare;
  if (is_denied) literal.negated = false;
  Condition found = take_lookups();
  leave(found.variables);
  found.parts.push_back(std::move(literal));
  sort_by_level(found.parts, found.variables);
  return is_denied ? negation(std::move(found)) : found;
}

Condition FormulaReader::object_equality(Node node, bool negated) {
  const bool is_reversed = !is_object_term(node[1]);
  const Node value = node[is_reversed ? 1 : 2];
  const Pattern fluent = object_fluent(node[is_reversed ? 2 : 1]);
  if (is_undefined(value)) {
    look_up(fluent, node);
    Condition is_defined = take_lookups();
    leave(is_defined.variables);
    return negated ? is_defined : negation(std::move(is_defined));
  }
  Condition literal;
  literal.kind = Condition::kAtom;
  literal.negated = negated;
  literal.atom = with_value(fluent, term(value));
  return literal;
}

// The effect in which the terms that were just read have their values. It is a new one inside
// `outer`, unless there are no such terms.
Effect& FormulaReader::enter_lookups(Effect& outer, Node place) {
  if (lookups_.empty()) return outer;
  Condition found = take_lookups();
  guards_.require(found, place);
  Effect& inner = outer.nested.emplace_back();
  inner.variables = std::move(found.variables);
  inner.conditions = std::move(found.parts);
  guards_.enter(inner);
  return inner;
}

void FormulaReader::leave_lookups(const Effect& inner, const Effect& outer) {
  if (&inner == &outer) return;
  guards_.leave();
  leave(inner.variables);
}

void FormulaReader::read_object_assignment(Node node, Effect& outer) {
  const Pattern fluent = object_fluent(node[1]);
  task_.symbols[fluent.symbol].source = Source::kFluent;
  Effect& effect = enter_lookups(outer, node);
  const Variable any_value = next_variable_for(fluent, node);
  const std::optional<Term> value =
      is_undefined(node[2]) ? std::nullopt : std::optional(term(node[2]));
  Effect& setting = enter_lookups(effect, node);
  if (value) {
    require_type(*value, fluent, node);
    setting.adds.push_back(with_value(fluent, *value));
  }
  const ObjectAssignment& assignment = guards_.note_assignment(fluent, value, node);
  const bool needs_clearing = !may_end_a_hold(assignment);
  leave_lookups(setting, effect);
  if (const std::optional<Term> old_value = guards_.known_value(fluent)) {
    effect.deletes.push_back(with_value(fluent, *old_value));
  } else if (needs_clearing) {
    effect.nested.push_back(clearing(fluent, any_value));
  }
  leave_lookups(effect, outer);
}

// Clearing a fluent would miss a value that is not of its type.
void FormulaReader::require_type(Term value, const Pattern& fluent, Node place) {
  Variable member = next_variable_for(fluent, place);
  const bool fits = value.is_variable
                        ? declarations_.is_subtype(scope_[value.index].type, member.type)
                        : declarations_.is_declared_as(value.index, member.type);
  if (fits) return;
  member.name = "?value";
  Condition has_type;
  has_type.kind = Condition::kExists;
  has_type.variables = {member};
  Condition& same = has_type.parts.emplace_back();
  same.kind = Condition::kSame;
  same.atom.terms = {{true, member.slot}, value};
  sort_by_level(has_type.parts, has_type.variables);
  guards_.require(std::move(has_type), place);
}

}  // namespace sofai
