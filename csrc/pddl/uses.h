// Visits each use of a predicate or a function, with what it is used for and where.
#pragma once

#include "pddl/task.h"

namespace sofai {

// The part of a task that a formula belongs to.
struct Owner {
  enum Kind { kAction, kRule, kGoal, kMetric, kProcess, kEvent, kConstraint };

  Kind kind;
  std::uint32_t index = 0;  // among those of its kind
};

using Scope = std::array<const Variable*, kMaxVariables>;  // by slot

struct Use {
  enum Role {
    kEquated,  // the two terms of an equality, which has no symbol
    kTested,
    kAdded,
    kDeleted,
    kRead,
    kAssigned,
    kUpdated,  // in any other way than `assign`, which needs its old value
  };

  const Pattern& pattern;
  Role role;
  Owner owner;
  const Scope& scope;
};

template <class Visit>
class UseWalk {
 public:
  explicit UseWalk(Visit& visit) : visit_(visit) {}

  void walk(const Task& task) {
    walk_schemas(Owner::kAction, task.actions);
    walk_schemas(Owner::kProcess, task.processes);
    walk_schemas(Owner::kEvent, task.events);
    for (owner_ = {Owner::kConstraint}; owner_.index < task.constraints.size(); ++owner_.index) {
      const Constraint& constraint = task.constraints[owner_.index];
      walk(constraint.variables, {});
      for (const Modality& part : constraint.parts) {
        walk(part.variables, part.first);
        walk(part.variables, part.second);
      }
    }
    for (owner_ = {Owner::kRule}; owner_.index < task.rules.size(); ++owner_.index) {
      walk(task.rules[owner_.index].parameters, task.rules[owner_.index].body);
    }
    owner_ = {Owner::kGoal};
    walk({}, task.goals);
    owner_ = {Owner::kMetric};
    if (task.metric) walk(task.metric->expression);
  }

 private:
  template <class Schemas>
  void walk_schemas(Owner::Kind kind, const Schemas& schemas) {
    for (owner_ = {kind}; owner_.index < schemas.size(); ++owner_.index) {
      const Action& action = schemas[owner_.index];
      walk(action.parameters, action.precondition);
      walk(action.effect);
    }
  }

  void found(const Pattern& pattern, Use::Role role) { visit_(Use{pattern, role, owner_, scope_}); }

  void walk(const Expression& expression) {
    each_expression(expression, [&](const Expression& inner) {
      if (inner.kind == Expression::kFunction) found(inner.function, Use::kRead);
    });
  }

  void walk(const std::vector<Variable>& variables, const std::vector<Condition>& conditions) {
    for (const Variable& variable : variables) scope_[variable.slot] = &variable;
    for (const Condition& condition : conditions) {
      if (condition.kind == Condition::kAtom) found(condition.atom, Use::kTested);
      if (condition.kind == Condition::kSame) found(condition.atom, Use::kEquated);
      for (const Expression& side : condition.sides) walk(side);
      if (!condition.parts.empty()) walk(condition.variables, condition.parts);
    }
  }

  void walk(const Effect& effect) {
    walk(effect.variables, effect.conditions);
    for (const Pattern& pattern : effect.adds) found(pattern, Use::kAdded);
    for (const Pattern& pattern : effect.deletes) found(pattern, Use::kDeleted);
    for (const Update& update : effect.updates) {
      found(update.function, update.kind == Update::kAssign ? Use::kAssigned : Use::kUpdated);
      walk(update.amount);
    }
    for (const Effect& inner : effect.nested) walk(inner);
  }

  Visit& visit_;
  Owner owner_{Owner::kAction};
  Scope scope_{};
};

template <class Visit>
void each_use(const Task& task, Visit visit) {
  UseWalk<Visit>(visit).walk(task);
}

// The scope of an action's precondition and unconditional effects.
inline Scope scope_of(const Action& action) {
  Scope scope{};
  for (const Variable& parameter : action.parameters) scope[parameter.slot] = &parameter;
  return scope;
}

inline bool is_positive_atom(const Condition& condition) {
  return condition.kind == Condition::kAtom && !condition.negated;
}

inline bool has_initial_facts(const Task& task, SymbolId id) {
  const Symbol& symbol = task.symbols[id];
  const bool is_static = symbol.source == Source::kStatic;
  return !atoms_of(symbol, is_static ? task.static_facts : task.initial.facts).empty();
}

// The first parameter for which the problem has no object, or null.
inline const Variable* parameter_without_objects(const Task& task, const Action& action) {
  for (const Variable& parameter : action.parameters) {
    if (task.types[parameter.type].objects.empty()) return &parameter;
  }
  return nullptr;
}

}  // namespace sofai
