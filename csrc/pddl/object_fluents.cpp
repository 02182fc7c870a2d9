#include "pddl/object_fluents.h"

#include <set>

#include "pddl/patterns.h"
#include "pddl/places.h"

namespace sofai {

Pattern with_value(Pattern fluent, Term value) {
  fluent.terms.push_back(value);
  return fluent;
}

Pattern without_value(Pattern atom) {
  Pattern fluent;
  fluent.symbol = atom.symbol;
  fluent.terms = std::move(atom.terms);
  fluent.terms.pop_back();
  return fluent;
}

bool is_about(const Pattern& atom, const Pattern& fluent) {
  return atom.symbol == fluent.symbol &&
         std::equal(fluent.terms.begin(), fluent.terms.end(), atom.terms.begin());
}

std::optional<Term> value_in(const Condition& condition, const Pattern& fluent) {
  if (!is_positive_atom(condition) || !is_about(condition.atom, fluent)) return std::nullopt;
  return condition.atom.terms.back();
}

bool is_literal_with_terms(const Task& task, const Condition& condition) {
  const std::vector<Variable>& variables = condition.variables;
  const std::vector<Condition>& parts = condition.parts;
  if (variables.empty() || parts.size() > variables.size() + 1) return false;
  if (parts.size() < variables.size()) return false;
  for (std::size_t index = 0; index < variables.size(); ++index) {
    const Condition& lookup = parts[index];
    if (!stands_for_a_term(variables[index]) || lookup.kind != Condition::kAtom ||
        !is_object_fluent(task, lookup.atom)) {
      return false;
    }
  }
  return true;
}

Variable variable_for(const Task& task, const Pattern& fluent, const Scope& scope,
                      std::uint32_t slot) {
  return {written(task, fluent, scope), task.symbols[fluent.symbol].types.back(), slot};
}

Effect clearing(const Pattern& fluent, Variable value) {
  Effect effect;
  effect.deletes.push_back(with_value(fluent, {true, value.slot}));
  effect.variables.push_back(std::move(value));
  return effect;
}

// The value lies in the lowest bits of an atom, so the atoms of one fluent lie together.
Span<Atom> values_among(Span<Atom> atoms, const Symbol& fluent, std::vector<ObjectId> arguments) {
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Symbol::Position& position = fluent.positions[index];
    if (arguments[index] < position.low || arguments[index] > position.high) return {};
  }
  arguments.push_back(fluent.positions.back().low);
  const Atom lowest = fluent.atom(arguments.data());
  const Atom* first = std::lower_bound(atoms.begin(), atoms.end(), lowest);
  const Atom* last = std::upper_bound(first, atoms.end(), lowest + fluent.positions.back().mask);
  return {first, static_cast<std::size_t>(last - first)};
}

void add_timed_value(Task& task, double time, const Pattern& fluent, ObjectId value,
                     Deadline& deadline) {
  Symbol& symbol = task.symbols[fluent.symbol];
  symbol.source = Source::kFluent;
  for (const ObjectId object : task.types[symbol.types.back()].objects) {
    deadline.tick(32);
    Effect effect;
    (object == value ? effect.adds : effect.deletes).push_back(with_value(fluent, {false, object}));
    task.timed_literals.push_back({time, std::move(effect)});
  }
}

std::vector<const TimedLiteral*> stated_literals(const Task& task) {
  const auto time_and_fluent = [](const TimedLiteral& literal) {
    const Pattern fluent = without_value(pattern_of(literal));
    std::vector<std::uint32_t> numbers{fluent.symbol};
    for (const Term term : fluent.terms) numbers.push_back(term.index);
    return std::pair(literal.time, std::move(numbers));
  };
  std::set<std::pair<double, std::vector<std::uint32_t>>> shown;
  for (const TimedLiteral& literal : task.timed_literals) {
    if (literal.effect.adds.empty() || !is_object_fluent(task, pattern_of(literal))) continue;
    shown.insert(time_and_fluent(literal));
  }
  std::vector<const TimedLiteral*> stated;
  for (const TimedLiteral& literal : task.timed_literals) {
    const bool clears = literal.effect.adds.empty() && is_object_fluent(task, pattern_of(literal));
    if (!clears || shown.insert(time_and_fluent(literal)).second) stated.push_back(&literal);
  }
  return stated;
}

}  // namespace sofai
