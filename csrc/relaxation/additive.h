// The additive cost of each node of the relaxation, and its best supporter (Bonet and Geffner,
// AIJ 2001; Keyder and Geffner, ECAI 2008).
#pragma once

#include "ground/mutexes.h"
#include "relaxation/cost_queue.h"
#include "relaxation/relaxation.h"

namespace sofai {

enum class Weighting {
  kSteps,  // every operator counts 1
  kCosts,  // an operator counts 1 more than its cost, scaled to a small whole number
};

class AdditiveCosts {
 public:
  struct Node {
    std::uint32_t cost = kNone;
    RelaxedId supporter = kNone;  // none if the node holds in the state, or was not reached
  };

  // With a clock, a node's cost is the time at which it can first hold, and not a sum.
  struct Clock {
    // When an operator ends whose conditions hold from `ready` on, or kNone if it never can.
    virtual std::uint32_t finish(OperatorId op, std::uint32_t ready) = 0;

   protected:
    ~Clock() = default;
  };

  // Any `seed` but 0 changes the weights a little, which decides between equal supporters.
  AdditiveCosts(const Relaxation& relaxation, Weighting weighting, std::uint64_t seed,
                Deadline& deadline);

  void leave_out_forbidden(const Mutexes& mutexes);
  void add_weight(RelaxedId id, std::uint32_t weight) { unstarted_[id].cost += weight; }

  // False if some goal is out of reach. Nodes that cost more than every goal may be left unreached.
  bool explore(const GroundState& state, Span<FactId> goal) {
    return explore_without({}, state, goal, goal.size());
  }
  // The same without some relaxed operators, and only until `wanted` of the goals are reached.
  bool explore_without(Span<RelaxedId> left_out, const GroundState& state, Span<FactId> goal,
                       std::size_t wanted);

  const Node& operator[](NodeId node) const { return nodes_[node]; }
  // How often a node's supporter must be applied.
  std::uint32_t repetitions(NodeId node) const { return repetitions_[node]; }
  // What one application of an effect adds to a subgoal's surplus in the explored state.
  double gain(const Achiever& achiever, EffectId effect);
  // The cost that one unit of weight stands for.
  double cost_per_weight() const { return cost_per_weight_; }

  // The applications that make up for a deficit.
  static std::uint32_t repetitions_for(double deficit, double gain, bool is_strict);

  Clock* clock = nullptr;

 private:
  struct Progress {
    std::uint32_t missing, cost;  // the cost is the weight plus the conditions reached so far
  };

  // A plain exploration has neither numbers nor a clock.
  template <bool kIsPlain>
  bool propagate(std::size_t open_goals);
  template <bool kIsPlain>
  void fire(RelaxedId id, std::uint32_t least_cost);
  void fire_achievers(RelaxedId id, std::uint32_t cost);
  bool offer(NodeId node, std::uint32_t cost, RelaxedId supporter);

  const Relaxation& graph_;
  Deadline& deadline_;
  double cost_per_weight_ = 1;
  Buffer<Progress, RelaxedId> unstarted_, progress_;
  Buffer<RelaxedId> unconditional_;
  Buffer<Node, NodeId> nodes_;
  Buffer<std::uint32_t, NodeId> repetitions_;
  Buffer<bool, NodeId> is_goal_;
  Buffer<double> surpluses_;  // by subgoal
  Values values_;
  std::vector<double> amounts_, old_values_;  // by update of one effect
  CostQueue queue_;
};

}  // namespace sofai
