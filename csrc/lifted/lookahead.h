// Follows a relaxed plan in the real task, for as far as that goes (Vidal, ICAPS 2004). A step that
// does not apply gives way to any applicable one with the same purpose, or else it gets one more
// step before it. Before a step go those that it would rule out, so a truck is fully loaded before
// it leaves.
#pragma once

#include "datalog/relaxed_plan.h"
#include "lifted/achievers.h"
#include "lifted/cursor.h"

namespace sofai::lifted {

class Lookahead {
 public:
  Lookahead(Cursor& cursor, Deadline& deadline);

  // Moves the cursor on, and returns the steps that it took.
  Plan follow(const datalog::RelaxedPlan& plan);

 private:
  void list_needs();
  bool try_step(std::uint32_t step);
  void take_steps_threatened_by(std::uint32_t step);
  bool threatens(std::uint32_t step, std::uint32_t other);
  bool take_after_one_more(std::uint32_t step);
  bool has_served(std::uint32_t step) const;
  bool take_as_planned(std::uint32_t step);
  bool take_step_for(datalog::RelaxedPlan::Purpose purpose);

  Cursor& cursor_;
  Deadline& deadline_;
  const Achievers achievers_;
  std::vector<std::optional<Join>> joins_;  // by achiever; each is made on first use
  Binding binding_{};

  // Of the plan in hand.
  const datalog::RelaxedPlan* plan_ = nullptr;
  std::vector<std::pair<Atom, std::uint32_t>>
      needs_;  // each step with each atom that it needs, sorted
  std::vector<bool> is_done_;
  Plan taken_;
};

}  // namespace sofai::lifted
