// The goals as a dispatcher sees them. An *order* is a goal that moves through stages of its own,
// such as waiting, aboard and delivered. The steps that take it from one stage to the next are its
// *key steps*. All other steps only make ready for those, and are planned when they are needed.
#pragma once

#include "dispatch/execution.h"

namespace sofai::dispatch {

// A place among the task's goals, which the rewarded ones follow.
using GoalNumber = std::uint32_t;

class Orders {
 public:
  Orders(const StepTable& table, Deadline& deadline);

  std::uint32_t size() const { return goals_.size(); }
  FactId fact_of(GoalNumber goal) const { return goals_[goal].fact; }
  // Any other goal, such as where a vehicle must end, is met in one go.
  bool is_order(GoalNumber goal) const { return goals_[goal].is_order; }
  // An order for an amount, such as several loads. It has no stages, and its key steps repeat.
  bool is_quota(GoalNumber goal) const { return goals_[goal].is_quota; }
  // An order that a plan may leave out, and that only a reward speaks for.
  bool is_optional(GoalNumber goal) const { return goal >= task_.itemised_goal.size(); }
  bool has_optional_ones() const { return is_optional(size() - 1) && size() > 0; }
  // The most that an order's last step takes off the cost, or 0.
  double reward_of(GoalNumber goal) const { return goals_[goal].reward; }
  // After this time, timed literals no longer allow the cheapest of an order's last steps.
  double deadline_of(GoalNumber goal) const { return goals_[goal].deadline; }
  // For a goal that is no order: the orders that name one of its objects.
  Span<GoalNumber> related_orders(GoalNumber goal) const { return goals_[goal].related; }
  bool is_key(TimedStepId step) const { return is_key_[step]; }
  bool is_stage(FactId fact) const { return is_stage_[fact]; }

  // Whether a step has an argument in common with a goal that is an atom.
  bool names_an_object_of(TimedStepId step, GoalNumber goal) const;

  // The key steps that could come next for an open order, as far as its stages go.
  void list_next_keys(GoalNumber goal, Execution& execution, std::vector<TimedStepId>& keys);

 private:
  struct Goal {
    FactId fact;
    bool is_order = false, is_quota = false;
    bool can_go_back = false;  // to its first stage, as a parcel can that may be put down anywhere
    double deadline = Deadline::kNever, reward = 0;
    std::vector<GoalNumber> related = {};
  };

  void add_goal(FactId fact);
  void find_wandering_atoms();
  bool only_comes_nearer(FactId fact) const;
  void find_stages(Goal& goal);
  void find_reward_and_deadline(Goal& goal) const;
  Span<Need> needs_for(TimedStepId step, FactId stage);
  bool can_be_stage_of(FactId atom, FactId goal) const;
  bool share_an_object(FactId one, FactId other) const;
  double last_chance(TimedStepId step) const;

  const StepTable& table_;
  const TimedTask& task_;
  Deadline& deadline_;
  std::vector<Goal> goals_;
  Buffer<bool> is_key_;  // by step
  // By fact. An atom wanders if steps can take its variable round in a circle, as a robot's place.
  Buffer<bool> is_stage_, wanders_, is_ever_deleted_;
  Buffer<std::uint32_t> visits_;  // by fact: the last walk that came by
  std::uint32_t walks_ = 0;
  std::vector<FactId> frontier_;
  std::vector<Need> needs_;
};

}  // namespace sofai::dispatch
