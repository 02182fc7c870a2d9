// The facts and actions that are reachable when deletes are ignored (Helmert, "Concise
// finite-domain representations for PDDL planning tasks", AIJ 2009). Only the positive atoms of a
// precondition and its static literals count, so some of what it finds can never happen.
#pragma once

#include "ground/storage.h"
#include "sim/join.h"
#include "sim/world.h"

namespace sofai {

inline bool is_fluent_atom(const Condition& condition) {
  return is_joinable(condition) && condition.atom.source == Source::kFluent;
}

class Grounding {
 public:
  Grounding(const Task& task, Deadline& deadline);

  // kNone for an atom that is unreachable.
  FactId find_fact(Atom atom) const { return FactId(facts.find(atom)); }
  // kNone for a numeric fluent that no action changes.
  VariableId find_variable(Atom fluent) const { return VariableId(updated_fluents.find(fluent)); }
  // The goals that are plain atoms, and unreachable.
  std::vector<Atom> unreached_goals() const;

  KeyNumbers facts;             // those of the initial state come first
  KeyNumbers updated_fluents;   // the numeric fluents that some action changes
  Rows<std::uint32_t> actions;  // each is its schema, then its arguments

 private:
  void add_action(ActionId id, Binding& binding);
  void reach(const Effect& effect, Binding& binding);

  const Task& task_;
  Deadline& deadline_;
};

}  // namespace sofai
