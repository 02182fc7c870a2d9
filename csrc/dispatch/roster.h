// A plan as a list of errands. Each is one key step with the steps that lead up to it, or all the
// steps for a goal that is no order. The roster carries them out in turn, as a sketch, and plans
// anew for any that no longer apply.
#pragma once

#include "dispatch/means.h"
#include "support/random.h"

namespace sofai::dispatch {

struct Errand {
  GoalNumber goal;
  TimedStepId key = kNone;  // for an order, kNone leaves the choice open
  // An open choice goes to the key step that shares most objects with this one, such as its robot.
  TimedStepId like = kNone;
  Means::Care care = Means::Care::kKeepRefillsInReach;
  // Without their setups. Null if they are still to be planned.
  std::shared_ptr<const std::vector<Move>> moves = {};
  Timing timing = {};  // of its last step, when it was last carried out
};

using Errands = std::vector<Errand>;

class Roster {
 public:
  Roster(const StepTable& table, Random& random, Deadline& deadline);

  const Errands& errands() const { return errands_; }
  // Where an errand's moves begin in the sketch. The last ones close what is still open.
  std::size_t first_move(std::size_t errand) const { return first_moves_[errand]; }
  bool is_met(GoalNumber goal) { return sketch.is_met_at_end(orders.fact_of(goal)); }

  void truncate(std::size_t count);
  // Adds one errand, whose key step has been chosen if it is for an order. False if it fails.
  bool add(Errand errand);
  // The same for an errand whose choice is open.
  bool choose_and_add(const Errand& open);

  // Whether two key steps touch one item, as those of one robot do.
  bool interact(TimedStepId one, TimedStepId other) const;

  const StepTable& table;
  Orders orders;
  Setups setups;
  Execution sketch;
  Outlook outlook;
  // By item: whether some errand has left it changed.
  std::vector<bool> outlasts_errands;

 private:
  bool replay(const Errand& errand);
  bool plan(Errand& errand);
  void rank_keys(TimedStepId like);

  Means means_;
  Random& random_;
  Deadline& deadline_;
  Errands errands_;
  std::vector<std::size_t> first_moves_;  // and last the end of them all
  std::vector<std::uint32_t> uses_;       // by step: as a key
  std::vector<TimedStepId> keys_;
};

}  // namespace sofai::dispatch
