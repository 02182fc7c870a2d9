// What the steps of a timed task need, and which steps provide or undo it.
#pragma once

#include "timed/structure.h"

namespace sofai::shop {

// Recognition throws this as soon as it meets something that a Shop cannot express.
struct NotAShop {};

// A part of a condition that is no conjunction and no negation, with the truth that it must have.
struct Need {
  std::uint32_t key() const { return 2 * fact + truth; }

  FactId fact;
  bool truth;
  Moment moment;
};

// Steps of which each brings about one thing.
struct Achievers {
  std::vector<TimedStepId> steps;  // ascending
  bool are_at_start = true;
};

// An atom's value is 0 or 1.
inline double item_value(const TimedTask& task, const GroundState& state, ItemId item) {
  return item < task.atom_count() ? state.has(FactId(item))
                                  : state.values[item - task.atom_count()];
}

inline void set_item(const TimedTask& task, GroundState& state, ItemId item, double value) {
  if (item >= task.atom_count()) {
    state.values[item - task.atom_count()] = value;
  } else if (value != 0) {
    state.add(FactId(item));
  } else {
    state.remove(FactId(item));
  }
}

class NeedIndex {
 public:
  NeedIndex(const TimedTask& task, const Structure& structure, Deadline& deadline);

  Span<Need> of(TimedStepId step) const { return needs_[step]; }
  Span<Need> of_goal() const { return needs_[task.steps.size()]; }

  bool holds(const Need& need, const GroundState& state) const {
    return task.holds(need.fact, state) == need.truth;
  }
  bool is_about_lock(const Need& need) const {
    return need.fact < task.atom_count() && structure.is_lock[need.fact];
  }
  bool is_about_resource(const Need& need) const {
    return is_about_lock(need) || structure.is_about_capacity(task, need.fact);
  }
  bool depends_on_steps(const Need& need) const;
  bool depends_on_time(const Need& need) const;

  // The literals of which any one meets the need. Empty if it is no such disjunction.
  std::vector<Need> literals_of(const Need& need) const;

  // The literals that a step may bring about and no step undoes. Those that are true come first.
  std::vector<Need> lasting_changes_of(TimedStepId step) const;

  // A happening that may give an atom a truth.
  struct Change {
    TimedStepId step;
    bool is_at_start, is_conditional;
  };
  Span<Change> changes(FactId atom, bool truth) const { return changes_[2 * atom + truth]; }

  // Calls visit(effect, moment) on each effect of a step.
  template <class Visit>
  void each_effect(TimedStepId id, const Visit& visit) const {
    const TimedStep& step = task.steps[id];
    for (const EffectId effect : task.ground.effects_of(step.start)) visit(effect, Moment::kStart);
    if (!step.is_durative()) return;
    for (const EffectId effect : task.ground.effects_of(step.end)) visit(effect, Moment::kEnd);
  }

  const TimedTask& task;
  const Structure& structure;

 private:
  void flatten(const Need& need, std::vector<Need>& parts) const;

  Deadline& deadline_;
  Rows<Need> needs_;  // by step, and then the goal's
  Rows<Change> changes_;
};

}  // namespace sofai::shop
