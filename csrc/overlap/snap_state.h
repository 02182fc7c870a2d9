// The state after a sequence of snaps and timed literals. Its changes can be taken back.
#pragma once

#include "overlap/snap_model.h"

namespace sofai::overlap {

// A step's duration, and the longest that it could be given.
struct ChosenDuration {
  double actual = 0, stretched = 0;
};

class SnapState {
 public:
  SnapState(const SnapModel& model, Deadline& deadline);

  // Conditions and effects read this as ?duration.
  void set_duration(ChosenDuration duration);
  bool holds(FactId fact) const { return task_.holds(fact, actual_); }
  // Whether it holds, or would with each stretchable step at its longest.
  bool is_within_stretch(FactId fact) const;
  // Whether other durations could make a difference to it.
  bool depends_on_durations(FactId fact) const;

  // Applies an operator's effects. False if a number becomes undefined, or two updates clash.
  bool apply(OperatorId op);
  // What that operator has used. It has only glanced at the conditions of effects that did not
  // happen.
  Span<ItemUse> uses() const { return uses_; }
  Span<ItemId> glances() const { return glances_; }

  // The timed literals of an item that are still to come.
  Span<TimedChange> pending(ItemId item) const {
    const Span<TimedChange> all = task_.timed_changes[item];
    return {all.begin() + passed_[item], all.size() - passed_[item]};
  }
  void pass_next_change(ItemId item);

  const GroundState& actual() const { return actual_; }
  // It is kept only if the task has stretchable steps.
  const Values& stretched() const { return stretched_; }
  // Appends what tells this state from others. Costs are left out unless `has_costs`.
  void add_signature(std::vector<Word>& words, bool has_costs) const;

  std::uint32_t mark() const { return trail_.size(); }
  void undo(std::uint32_t mark);

 private:
  // What an item was before a change.
  struct Before {
    ItemId item;
    std::uint32_t passed;
    double actual, stretched;
  };
  struct Assignment {
    VariableId variable;
    Update::Kind kind;
    double amount, stretched_amount;
  };

  void set_atom(FactId atom, bool truth);
  void remember(VariableId variable);
  bool collect_assignments();

  const SnapModel& model_;
  const TimedTask& task_;
  Deadline& deadline_;
  GroundState actual_;
  Values stretched_;
  Buffer<std::uint32_t> passed_;  // by item: how many of its timed literals have happened
  Buffer<Before> trail_;
  std::vector<EffectId> happening_;
  std::vector<Assignment> assignments_;
  std::vector<ItemUse> uses_;
  std::vector<ItemId> glances_;
};

}  // namespace sofai::overlap
