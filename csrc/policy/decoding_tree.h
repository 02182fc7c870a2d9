// The plans under way in one decoding. They form a tree, in which no state comes twice.
#pragma once

#include "sim/successors.h"

namespace sofai {

using NodeNumber = std::uint32_t;

// What a decoding found.
struct Rollout {
  Plan plan;  // if unsolved, the first prefix that met the most goals
  bool solved = false;
  bool out_of_time = false;
  std::size_t goals_met = 0;
  double progress = 0;  // the share of the goals that are met
  // The mean, over the steps, of the model's probability that the step is optimal, times
  // `progress`.
  double confidence = 0;
};

// A node with its state, which the tree does not keep.
struct Leaf {
  State state;
  NodeNumber node = 0;
};

class DecodingTree {
 public:
  struct Node {
    NodeNumber parent;
    std::uint32_t depth;
    double probability_sum;  // over the steps to it, of the probability that the step is optimal
    double log_probability;  // that all the steps to it are optimal
  };

  // Node 0 stands for `root`, and `focus` holds the arguments of the step that led there.
  DecodingTree(const Task& task, Successors& successors, const State& root, Span<ObjectId> focus);

  // Has the successor generator enter the leaf's state, and returns how many goals that meets.
  std::size_t enter(const Leaf& leaf);
  // Takes a step from the leaf that was entered last, unless it leads to a state seen before.
  bool extend(const Leaf& from, const Plan& moves, std::size_t index, double logit, Leaf& to);
  bool has_seen(const State& state) const;

  const Node& operator[](NodeNumber node) const { return nodes_[node]; }
  Span<ObjectId> focus(NodeNumber node) const;  // the arguments of the step to it
  Plan plan_to(NodeNumber node) const;

  // The first node that met the most goals.
  NodeNumber best() const { return best_; }
  bool solved() const { return most_goals_ == task_.goals.size(); }
  Rollout best_rollout() const;

 private:
  const Task& task_;
  Successors& successors_;
  std::vector<ObjectId> root_focus_;
  Plan steps_;  // step i leads to node i + 1
  std::vector<Node> nodes_;
  FlatMap<char> seen_;  // by the hash of a state
  NodeNumber best_ = 0;
  std::size_t most_goals_ = 0;  // met at the best node
};

}  // namespace sofai
