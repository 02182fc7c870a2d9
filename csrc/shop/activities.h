// Finds the activities of a task, backwards from its goal. The steps that achieve one goal are the
// modes of one activity. If all of them need a fact that no other step undoes, then the steps that
// achieve that fact are a predecessor. That covers tokens and facts that stay true alike, and
// counters.h does the same for numbers.
#pragma once

#include "shop/counters.h"
#include "shop/shop.h"

namespace sofai::shop {

// The steps of an activity.
struct StepGroup {
  // Whether the precedences, or else the timed literals, see to it that a need of its steps is met.
  bool settles(const Need& need) const {
    return std::binary_search(settled.begin(), settled.end(), need.key());
  }

  std::vector<TimedStepId> steps;
  std::vector<TimedStepId> declining_steps;  // they reach its goal with none of the work
  std::vector<Precedence> predecessors;
  std::vector<std::uint32_t> settled;  // keys of needs, in order
  bool has_goal = false;
  bool has_reward = false;  // no goal needs it, but it can lower the cost
};

// In an order that keeps the precedences. `weights` says what one more of each variable costs.
std::vector<StepGroup> find_activities(const NeedIndex& needs, const Counters& counters,
                                       const Values& weights, Deadline& deadline);

}  // namespace sofai::shop
