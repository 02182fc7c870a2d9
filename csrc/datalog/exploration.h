// The additive costs (Bonet and Geffner, AIJ 2001) of what a program derives from one state, by
// Dijkstra's algorithm.
#pragma once

#include "datalog/instances.h"
#include "relaxation/cost_queue.h"

namespace sofai::datalog {

class Exploration {
 public:
  enum Outcome { kReached, kOutOfReach, kOutOfWork };

  Exploration(const Task& task, Deadline& deadline);

  // From the initial state with these atoms flipped, until `wanted` of the task's `goals` are
  // reached. It stops after about `work` ticks.
  Outcome explore(Span<Atom> flipped, Span<std::uint32_t> goals, std::size_t wanted, double work);

  // kNone if the last exploration did not reach the node.
  std::uint32_t cost(NodeId node) const {
    return node < costs_.size() ? costs_[node].final : kNone;
  }
  NodeId goal_node(std::uint32_t goal) const { return goal_nodes_[goal]; }
  // kNone if the program has no node that says so.
  NodeId find(const Pattern& atom, bool truth, const Binding& binding);

  const Task& task;
  Program program;
  const SplitProgram split;
  Instances instances;

 private:
  struct Costs {
    std::uint32_t final = kNone, best = kNone;
  };
  struct RuleCosts {
    std::uint32_t cost;
    std::uint32_t deletes;  // of two ways at one cost, the one that undoes less is taken
  };

  bool prepare(double end);
  void start_from(Span<Atom> flipped);
  void start_with(NodeId node, std::uint32_t cost = 0);
  void pass_on(NodeId node, std::uint32_t cost);

  Deadline& deadline_;
  std::vector<RuleCosts> rules_;
  std::vector<NodeId> initial_nodes_, cost_nodes_, goal_nodes_;
  bool is_prepared_ = false;
  Buffer<Costs, NodeId> costs_;
  Buffer<NodeId> reached_, lost_;
  Buffer<std::uint32_t, NodeId> wanted_as_;  // how many of the goals in hand a node is
  CostQueue queue_;
  std::vector<std::uint32_t> tuple_;
};

}  // namespace sofai::datalog
