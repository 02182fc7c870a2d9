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

  // A label costs as much as its cheapest operator.
  std::vector<WholeCost> label_costs(const Abstraction& abstraction, const OperatorCosts& costs);
  // It stops once it has the distance of `last`. Only those that are lower are then right too.
  GoalDistances goal_distances(const Abstraction& abstraction, const OperatorCosts& costs,
                               AbstractId last = kNone);
  // By label. One is negative where all of the label's transitions lead away from the goal.
  std::vector<WholeCost> saturated_costs(const Abstraction& abstraction,
                                         const GoalDistances& distances);
  // Takes the saturated costs off `costs`.
  void subtract(const Abstraction& abstraction, const GoalDistances& distances,
                OperatorCosts& costs);

 private:
  Deadline& deadline_;
  CostQueue queue_;
};

}  // namespace sofai
