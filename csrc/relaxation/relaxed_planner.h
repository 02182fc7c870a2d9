// Relaxed plans from best supporters (Hoffmann and Nebel, JAIR 2001). An operator that serves
// several numeric subgoals repeats as often as the most demanding one needs (Scala, Saetti, Serina
// and Gerevini, ICAPS 2020). Where the plan uses up more of a supply than there is, it also gets
// the steps that bring more.
#pragma once

#include "relaxation/additive.h"

namespace sofai {

struct RelaxedStep {
  OperatorId op;
  std::uint32_t repetitions;
  NodeId purpose;  // the first node that it was chosen for
};

class RelaxedPlanner {
 public:
  RelaxedPlanner(const Relaxation& relaxation, Weighting weighting, std::uint64_t seed,
                 Deadline& deadline);

  // False if the goal is out of reach.
  bool plan(const GroundState& state, Span<FactId> goal);
  // Replaces the plan by one for a single node, from the same state.
  void plan_for(NodeId node);
  // With `costs.explore`, this makes ready for `plan_for` without planning for the whole goal.
  void start_from(const GroundState& state) { final_values_ = start_values_ = state.values; }

  // The cheapest goal's steps come first, and each step comes after those that support it.
  Span<RelaxedStep> steps() const { return steps_; }
  bool uses(OperatorId op) const { return place_of_[op] != kNone; }
  bool needs(NodeId node) const { return is_needed_[node]; }
  Span<NodeId> needed_nodes() const { return needed_; }
  // The supplies that would have run out.
  Span<NodeId> short_supplies() const { return short_supplies_; }
  double length() const;
  double cost() const;  // in which a free step counts for a little

  AdditiveCosts costs;

 private:
  struct Frame {
    NodeId node;
    std::uint32_t next_condition;
  };

  void clear();
  void support(NodeId node);
  void begin_support(NodeId node);
  void add_step(NodeId node, std::uint32_t repetitions);
  void replenish();
  void count_changes(const RelaxedStep& step, std::uint32_t repetitions);

  const Relaxation& graph_;
  const GroundTask& task_;
  Deadline& deadline_;
  Buffer<RelaxedStep> steps_;
  Buffer<std::uint32_t, OperatorId> place_of_;  // an operator's step, or kNone
  Buffer<bool, NodeId> is_needed_;
  Buffer<NodeId> needed_, goals_, short_supplies_;
  Buffer<Frame> stack_;
  std::uint32_t assumptions_ = 0;  // of derived facts that must become false
  Values start_values_, final_values_;
};

}  // namespace sofai
