// The one implementation of PDDL's semantics: it answers what holds in a state and what an action
// does there. The validator, the search and the decoder all go through it. A World belongs to one
// thread, and reuses its buffers.
#pragma once

#include "pddl/task.h"
#include "sim/arithmetic.h"
#include "sim/change.h"
#include "support/deadline.h"

namespace sofai {

// The recursion of `scan`. It binds the variables from `depth` on. The parts before `part` have
// passed the test already.
template <class Test, class Found>
bool scan_from(const Task& task, Deadline& deadline, const std::vector<Variable>& variables,
               const std::vector<Condition>& parts, Binding& binding, const Test& test,
               const Found& found, std::size_t depth, const Condition* part) {
  const Condition* later = part;
  while (later != parts.data() + parts.size() && later->level <= depth + 1) ++later;
  const Variable& variable = variables[depth];
  const bool is_last = depth + 1 == variables.size();
  for (const ObjectId object : task.types[variable.type].objects) {
    deadline.tick(1 + (later - part));
    binding[variable.slot] = object;
    const Condition* next = part;
    while (next != later && test(*next)) ++next;
    if (next != later) continue;
    if (is_last) {
      if (found()) return true;
    } else if (scan_from(task, deadline, variables, parts, binding, test, found, depth + 1,
                         later)) {
      return true;
    }
  }
  return false;
}

// Binds the variables in every way that passes `test` for each of `parts`, and calls `found` until
// it returns true. A part is tested as soon as its variables are bound.
template <class Test, class Found>
bool scan(const Task& task, Deadline& deadline, const std::vector<Variable>& variables,
          const std::vector<Condition>& parts, Binding& binding, const Test& test,
          const Found& found) {
  const Condition* part = parts.data();
  for (; part != parts.data() + parts.size() && part->level == 0; ++part) {
    if (!test(*part)) return false;
  }
  if (variables.empty()) return found();
  return scan_from(task, deadline, variables, parts, binding, test, found, 0, part);
}

// The truth of a literal that no action can change.
inline std::optional<bool> fixed_truth(const Task& task, const Condition& condition,
                                       const Binding& binding) {
  const Pattern& atom = condition.atom;
  if (condition.kind == Condition::kSame) {
    return (atom.terms[0].in(binding) == atom.terms[1].in(binding)) != condition.negated;
  }
  if (condition.kind != Condition::kAtom || atom.source != Source::kStatic) return std::nullopt;
  return task.static_set.contains(atom.ground(binding)) != condition.negated;
}

// Binds a rule's parameters to the arguments of `atom`. False if their types do not allow it.
bool bind_head(const Task& task, const Rule& rule, Atom atom, Binding& binding);

class World {
 public:
  World(const Task& task, Deadline& deadline)
      : task_(&task), deadline_(&deadline), facts_(task.initial_set) {}

  void set_deadline(Deadline& deadline) { deadline_ = &deadline; }
  void reset();                   // to the initial state
  void load(const State& state);  // tallies get their initial values

  bool holds(const Condition& condition, Binding& binding) {
    if (condition.kind != Condition::kAtom) return holds_compound(condition, binding);
    const Atom atom = condition.atom.ground(binding);
    if (condition.atom.source == Source::kFluent) return facts_.contains(atom) != condition.negated;
    if (condition.atom.source == Source::kDerived) {
      return derive(condition.atom.symbol, atom) != condition.negated;
    }
    return task_->static_set.contains(atom) != condition.negated;
  }

  bool holds(const std::vector<Condition>& conditions, Binding& binding) {
    deadline_->tick(conditions.size());
    for (const Condition& condition : conditions) {
      if (!holds(condition, binding)) return false;
    }
    return true;
  }

  bool has(Atom fact) const { return facts_.contains(fact); }  // of a fluent predicate
  std::size_t satisfied_goals();

  // kUndefined where a fluent has no value or a result is not finite.
  double value(const Expression& expression, const Binding& binding) const;
  double value(Atom fluent, Source source = Source::kFluentValue) const;
  double plan_value() const;  // the metric, or else the number of steps or the makespan

  // Works out an action's effects, without its precondition. False if the change has a fault.
  bool predict(const Action& action, Binding& binding, Change& change);
  void commit(const Change& change);

  // Changes that are no step: those of time passing, and the marks of constraints.
  void set_value(Atom fluent, double value) {
    values_[fluent] = value;
    if (!derivations_.empty()) forget_derivations();
  }
  void set_mark(Atom mark, bool truth) { truth ? facts_.insert(mark) : facts_.erase(mark); }

  // The parts of `predict`, for several effects that happen at once. `collect` adds to a change
  // what an effect does, where its own variables are bound and its own conditions hold.
  void begin(Change& change);
  void collect(const Effect& effect, Binding& binding, Change& change);
  bool resolve(Change& change) const {
    return change.assignments.empty() || resolve_assignments(change);
  }

  // Applies the action if it is applicable.
  bool apply(const Action& action, Binding& binding, Change& change) {
    if (!holds(action.precondition, binding) || !predict(action, binding, change)) return false;
    commit(change);
    return true;
  }

  // A faster `apply`, for callers that do not read `change` after a success. An effect with no
  // conditions and at most one update is written straight into the state.
  bool take(const Action& action, Binding& binding, Change& change) {
    const Effect& effect = action.effect;
    if (!effect.nested.empty() || effect.updates.size() > 1) return apply(action, binding, change);
    if (!holds(action.precondition, binding)) return false;
    if (!effect.updates.empty() && !update(effect.updates[0], binding)) {
      return apply(action, binding, change);  // fails too, and records the fault
    }
    deadline_->tick(1 + effect.adds.size() + effect.deletes.size());
    for (const Pattern& pattern : effect.deletes) facts_.erase(pattern.ground(binding));
    for (const Pattern& pattern : effect.adds) facts_.insert(pattern.ground(binding));
    ++steps_;
    if (!derivations_.empty()) forget_derivations();
    return true;
  }

  // In a temporal task: the values of ?duration and of (total-time).
  double duration = kUndefined, makespan = 0;

 private:
  // Derived atoms are worked out on demand and kept until the state changes.
  struct Derivation {
    Atom atom;
    SymbolId symbol;
    bool truth = false;
    std::uint32_t last_reader = kNone;
  };
  // A derivation that read an atom while it was still false, and is tried again if it turns true.
  // The readers of one atom form a list through `previous`.
  struct Reader {
    std::uint32_t derivation, previous;
  };

  double total_time() const { return task_->is_temporal ? makespan : steps_; }
  bool holds_compound(const Condition& condition, Binding& binding);
  bool compare(const Condition& condition, const Binding& binding) const;
  bool update(const Update& only, const Binding& binding);  // false if the result is undefined
  void compact(Change& change);
  bool resolve_assignments(Change& change) const;
  bool derive(SymbolId symbol, Atom atom);
  bool any_rule_fires(SymbolId symbol, Atom atom);
  void forget_derivations();

  const Task* task_;
  Deadline* deadline_;
  FactSet facts_;
  FlatMap<double> values_;
  std::size_t steps_ = 0;

  FlatMap<std::uint32_t> derivation_ids_;
  std::vector<Derivation> derivations_;
  std::vector<Reader> readers_;
  std::vector<std::vector<std::uint32_t>> pending_;  // derivations to try, by stratum
  std::uint32_t deriving_ = kNone;                   // the derivation whose rules are being tested
  std::size_t compact_at_ = 0;  // the size of a change at which its repeats are next dropped
};

}  // namespace sofai
