// A temporal task with no variables left. Each step has a start and an end, which are operators of
// a GroundTask, and conditions that must hold in between. Nothing is merged or simplified away, so
// what steps read and change here is what they read and change in the validator.
#pragma once

#include "ground/ground_task.h"
#include "temporal/durations.h"

namespace sofai {

using TimedStepId = Id<struct TimedStepKind>;
// What can change: an atom, numbered as its fact is, or else a numeric variable.
using ItemId = std::uint32_t;

struct TimedStep {
  bool is_durative() const { return end != kNone; }

  OperatorId start, end;  // a plain action has no end
};

struct DurationBound {
  Quantity amount;  // read at the start
  bool is_lower, is_upper, is_strict;
};

struct DurationRange {
  bool is_empty() const { return !(shortest <= longest); }

  double shortest = 0, longest = Deadline::kNever;
};

// What a timed literal does to an item. An atom's value is 0 or 1.
struct TimedChange {
  double time, value;
};

// No step may change the item before this time, nor read it if it `bars_reads`.
struct Release {
  ItemId item;
  double time;
  bool bars_reads;
};

// Its conditions are facts of `ground`, as there. Effects set only atoms and variables, so the
// other facts are worked out by `holds`, and are not kept in a state.
struct TimedTask {
  TimedTask(const Task& lifted, Deadline& deadline);

  const Numbers& numbers() const { return *ground.numbers; }
  std::uint32_t atom_count() const { return ground.atoms.size(); }
  std::uint32_t item_count() const { return atom_count() + numbers().initial_values.size(); }
  ItemId item_of(VariableId variable) const { return atom_count() + variable; }
  bool is_timed(ItemId item) const { return !timed_changes[item].empty(); }

  // `state.values[duration_variable]` must be set for a condition that reads ?duration.
  bool holds(FactId fact, const GroundState& state) const {
    return fact < atom_count() ? state.has(fact) : holds_compound(fact, state);
  }
  bool holds(Span<FactId> facts, const GroundState& state) const {
    for (const FactId fact : facts) {
      if (!holds(fact, state)) return false;
    }
    return true;
  }

  // Empty if a bound is undefined. That of a plain action is 0 to 0.
  DurationRange duration_range(TimedStepId step, const Values& values) const;
  double least_duration(TimedStepId step) const;  // by its constant bounds alone

  // The metric, or the makespan without one, with its sign changed under `maximize`. It sets
  // `values[makespan_variable]`.
  double cost(Values& values, double makespan) const;

  // Both call `visit` on each item that is read, perhaps more than once.
  template <class Visit>
  void each_item(FactId fact, const Visit& visit) const {
    for (const ItemId item : items_read[fact]) visit(item);
  }
  template <class Visit>
  void each_item(Quantity quantity, const Visit& visit) const {
    numbers().each_variable(quantity, [&](VariableId variable) {
      if (variable != duration_variable && variable != makespan_variable) visit(item_of(variable));
    });
  }

  // Appends the step's action and arguments.
  void add_to(Plan& plan, TimedStepId step) const;

  const Task& lifted;
  GroundTask ground;  // some of its operators belong to no step
  GroundState initial_state;
  VariableId duration_variable = kNone, makespan_variable = kNone;
  // If not, the lack of a plan here proves nothing (see ActionCases).
  bool has_all_steps = true;

  // The goal, with a fact for each job in place of a count that takes them all, and beside a last
  // step that waits for them. A plan that meets it meets the goal, but a plan that does a job twice
  // may not meet it.
  std::vector<FactId> itemised_goal;
  // A fact for each job that no goal asks for, and that can lower the cost.
  std::vector<FactId> rewarded_goals;

  // By step. Those that could never end, even without deletes, are left out.
  Buffer<TimedStep, TimedStepId> steps;
  Rows<FactId, TimedStepId> invariants;
  Rows<DurationBound, TimedStepId>
      bounds;  // any other constraint on ?duration is among the conditions

  // By fact.
  Rows<std::uint32_t, FactId>
      axioms;  // of a derived fact or a disjunction: rows of `ground.bodies`
  Rows<ItemId, FactId> items_read;

  // By item.
  Rows<TimedChange> timed_changes;  // in order of time
  Buffer<bool> is_changed_by_steps;

  // From the task's prior uses. A worker that ignores them has its plans delayed to fit.
  std::vector<Release> releases;

 private:
  bool holds_compound(FactId fact, const GroundState& state) const;
};

// Null if the goal is out of reach, or if the task has what this form cannot express: a derived
// predicate that is recursive, or a quantified effect with a condition of an earlier moment.
std::unique_ptr<TimedTask> ground_timed(const Task& temporal, Deadline& deadline);

}  // namespace sofai
