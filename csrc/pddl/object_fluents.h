// The object fluents of PDDL 3.1, as the parser leaves them.
//
// A fluent (loc ?t) is a predicate whose last argument is its value. At most one of its atoms is
// true, and none is while it is undefined. A term inside a formula becomes a quantified variable,
// which the fluent's atom ties to the value: (clear (loc ?t)) is
// (exists (?v) (and (loc ?t ?v) (clear ?v))). Such a variable is named after its term.
#pragma once

#include "pddl/uses.h"

namespace sofai {

constexpr std::string_view kUndefinedWord = "undefined";

inline bool is_object_fluent(const Task& task, const Pattern& pattern) {
  return task.symbols[pattern.symbol].role == Symbol::kObjectFluent;
}

inline bool stands_for_a_term(const Variable& variable) { return variable.name[0] == '('; }

// A fluent is a pattern that lacks its last argument. These two add that and take it away.
Pattern with_value(Pattern fluent, Term value);
Pattern without_value(Pattern atom);

bool is_about(const Pattern& atom, const Pattern& fluent);

// The value that a condition says the fluent has, if it says so.
std::optional<Term> value_in(const Condition& condition, const Pattern& fluent);

// Whether it is a quantifier that stands for one literal with terms in it, or for a test whether a
// term is undefined. A form of a task may have rewritten one so that it no longer is.
bool is_literal_with_terms(const Task& task, const Condition& condition);

// A variable for the value of the fluent, whose own variables are in `scope`.
Variable variable_for(const Task& task, const Pattern& fluent, const Scope& scope,
                      std::uint32_t slot);

// The effect that takes away the fluent's value, whatever it is.
Effect clearing(const Pattern& fluent, Variable value);

// The atoms, among sorted ones, that give a value to the fluent with these arguments.
Span<Atom> values_among(Span<Atom> atoms, const Symbol& fluent, std::vector<ObjectId> arguments);

// Appends the timed literals that give a ground fluent a value: one adds it, and the rest delete
// each other one. The value kNone makes it undefined.
void add_timed_value(Task& task, double time, const Pattern& fluent, ObjectId value,
                     Deadline& deadline);

// The timed literals as the user stated them. Of those for one timed value there stays the one that
// adds, or else one that deletes, which stands for `undefined`.
std::vector<const TimedLiteral*> stated_literals(const Task& task);

}  // namespace sofai
