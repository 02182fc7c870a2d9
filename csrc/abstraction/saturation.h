// Goal distances in an abstraction, and the least costs that keep them: the saturated costs (Seipp,
// Keller and Helmert, "Saturated Cost Partitioning for Optimal Classical Planning", JAIR 2020).
#pragma once

#include "abstraction/abstraction.h"
#include "relaxation/cost_queue.h"

namespace sofai {

using GoalDistances = std::vector<WholeCost>;  // by abstract state
constexpr WholeCost kNoWayToGoal = std::numeric_limits<WholeCost>::max();

class Saturator {
 public:
  explicit Saturator(Deadline& deadline) : deadline_(deadline), queue_(deadline) {}

  GoalDistances goal_distances(const Abstraction& abstraction, const OperatorCosts& costs);
  // By label. One is negative where all of the label's transitions lead away from the goal.
  std::vector<WholeCost> saturated_costs(const Abstraction& abstraction,
                                         const GoalDistances& distances);
  // Takes the saturated costs off `costs`.
  void subtract(const Abstraction& abstraction, const GoalDistances& distances,
                OperatorCosts& costs);

 private:
  Deadline& deadline_;
  CostQueue queue_;
  std::vector<WholeCost> label_costs_;
};

}  // namespace sofai
