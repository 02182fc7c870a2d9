// Plans from a goal state back to the initial state, and then undoes each step in reverse order.
//
// Where every step can be undone, the two directions are one problem, but one can be far easier
// (Massey, 1999). What is built must go up in the right order, or later parts are walled in. What
// is taken down only makes room, so any order will do.
#pragma once

#include "search/means_ends.h"
#include "search/search.h"

namespace sofai {

// Whether the task is plain STRIPS, and each step of a random walk can be undone.
bool seems_reversible(Scratch& scratch);

// It starts from the initial state with the goal's facts in place of those that they rule out. That
// state need not be reachable, since only a path that can be undone counts.
//
// Its *targets* are the initial facts that the goal asks for or rules out. It restores them one at
// a time, the cheapest first, and keeps a stretch of steps only once that has come nearer to the
// initial state than ever. The other initial facts, such as a robot's place, are the last targets.
class BackwardWalk : public Search {
 public:
  // It changes the weights of the scratch's relaxed plans.
  explicit BackwardWalk(Scratch& scratch);

  Outcome step() override;
  Path path() const override { return plan_; }
  bool is_on_course() const override;

 private:
  void measure_distances(const std::vector<FactId>& at_stake);
  void discourage_steps_away();
  void work_on_target();
  std::vector<FactId> open_targets() const;
  double distance(std::size_t open_targets) const;
  bool begin_next_target(const std::vector<FactId>& open);
  void give_up_target();
  void keep_stretch();
  void abandon_stretch();
  Outcome reverse_path();

  Scratch& scratch_;
  const std::vector<FactId> rivals_;  // the facts that the goal rules out
  const GroundState goal_state_;
  MeansEnds walker_;  // its path is the stretch
  Random random_;
  std::vector<FactId> targets_, last_targets_;
  Buffer<double, FactId> distances_;  // of goals and rivals from the initial state, and else 0

  Path kept_steps_;
  double least_distance_;       // at the end of those
  std::size_t setbacks_ = 0;    // stretches that were abandoned since then
  std::vector<FactId> sought_;  // in this stretch
  std::size_t failures_ = 0;    // of targets in this stretch

  std::size_t first_step_ = 0;  // for the present target
  double work_per_target_, out_of_work_at_ = 0;
  Path plan_;
};

}  // namespace sofai
