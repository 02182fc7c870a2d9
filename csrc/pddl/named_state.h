// States by the names of their atoms, so that they can pass between tasks of one domain whose
// atoms have different numbers.
#pragma once

#include "pddl/task.h"

namespace sofai {

// The name of a predicate or a function, followed by the names of its arguments.
using NamedAtom = std::vector<std::string>;

struct NamedState {
  std::vector<NamedAtom> facts;
  std::vector<std::pair<NamedAtom, double>> values;
};

// What a timed literal does.
struct NamedChange {
  enum Kind { kAdd, kDelete, kAssign, kAssignObject };

  NamedAtom atom;
  Kind kind;
  double value = 0;
  std::string object = {};  // or "undefined"
};

// Whether each state of one task is, as it stands, a state of the other.
bool have_same_states(const Task& one, const Task& other);

NamedAtom named(const Task& task, Atom atom);
NamedState named(const Task& task, const State& state);

// The state in this task's numbers, less the atoms that name an object which the task lacks.
// Throws std::length_error for an atom that no state of the task can have.
State numbered(const Task& task, const NamedState& state);

// The same for a state of a related task. What only this task's timed literals can change, and so
// is missing from that state, is as it is here at first.
State adopted(const Task& task, const Task& owner, const State& state);

// Equal for the same state in any task of one domain.
std::uint64_t hash_by_names(const Task& task, const State& state);

}  // namespace sofai
