// A task without its deletes, as a Datalog program (Helmert, AIJ 2009; Corrêa, Pommerening, Helmert
// and Francès, "The FF Heuristic for Lifted Classical Planning", AAAI 2022). It has only what the
// goal can need. It leaves out numbers that change, most universal conditions and the negations of
// large predicates, so whatever the task can reach, the program derives.
#pragma once

#include <deque>

#include "ground/storage.h"
#include "pddl/task.h"

namespace sofai::datalog {

using RelationId = Id<struct RelationKind>;
// It holds in every state, and has no arguments.
constexpr RelationId kAlways(0);

struct Relation {
  static Relation fixed() { return {true, 0}; }

  bool is_static = false;
  double rows = std::numeric_limits<double>::infinity();  // where their number is known
};

// The index of a variable term is its number in the clause.
struct Literal {
  RelationId relation;
  std::vector<Term> terms;
};

struct Clause {
  Literal head;
  std::vector<Literal> body;
  std::vector<std::pair<Term, Term>> unequal;
  // By variable: the objects that it can stand for. An action's parameters come first.
  std::vector<const Type*> ranges;
  ActionId action = kNone;  // if the head is one of its effects
  std::uint32_t weight = 0;
};

// Tables store a ground literal as one row of numbers: its relation, and then its arguments.
using Tuple = Span<std::uint32_t>;

// In these three, `objects` is by variable.
inline ObjectId object_of(Term term, const std::vector<ObjectId>& objects) {
  return term.is_variable ? objects[term.index] : term.index;
}

inline void bind_variables(const Literal& literal, Tuple tuple, std::vector<ObjectId>& objects) {
  for (std::size_t place = 0; place < literal.terms.size(); ++place) {
    const Term term = literal.terms[place];
    if (term.is_variable) objects[term.index] = tuple[1 + place];
  }
}

inline void ground(const Literal& literal, const std::vector<ObjectId>& objects,
                   std::vector<std::uint32_t>& tuple) {
  tuple.assign(1, literal.relation);
  for (const Term term : literal.terms) tuple.push_back(object_of(term, objects));
}

inline void tuple_of(RelationId relation, const Symbol& symbol, Atom atom,
                     std::vector<std::uint32_t>& tuple) {
  tuple.assign(1, relation);
  for (std::size_t place = 0; place < symbol.positions.size(); ++place) {
    tuple.push_back(symbol.argument(atom, place));
  }
}

struct Program {
  Program(const Task& task, Deadline& deadline);

  RelationId add_relation(Relation relation) {
    relations.push_back(relation);
    return RelationId(relations.size() - 1);
  }

  std::vector<Relation> relations;
  std::vector<Clause> clauses;
  std::deque<Type> ranges;  // types, less the objects that static facts rule out
  Rows<std::uint32_t> static_tuples;
  Rows<std::uint32_t> initial_tuples;
  // By symbol: the relations of its true atoms and of its false ones, or kNone.
  std::vector<RelationId> true_atoms, false_atoms;
  // The values of the functions that give actions their costs. Each tuple holds at its weight.
  Rows<std::uint32_t> cost_tuples;
  std::vector<std::uint32_t> cost_weights;
  std::vector<Literal> goals;  // by goal of the task
};

}  // namespace sofai::datalog
