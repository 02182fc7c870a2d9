// A relaxed plan (Hoffmann and Nebel, JAIR 2001), read off an exploration's supports.
#pragma once

#include "datalog/exploration.h"
#include "sim/plan.h"

namespace sofai::datalog {

class RelaxedPlan {
 public:
  // A literal that the plan brings about.
  struct Purpose {
    Atom atom;
    bool truth;
  };

  RelaxedPlan(Exploration& exploration, Deadline& deadline);

  // The last exploration must have reached these goals of the task.
  void find(Span<std::uint32_t> goals);

  // What is done for one goal stands together, and each step follows those that it needs.
  Plan steps;
  std::vector<Purpose> purposes;   // by step: the one that it was chosen for
  std::vector<Atom> needed_atoms;  // all that the plan adds for a purpose, sorted

 private:
  // The clause by which some nodes are reached, with objects for its variables.
  struct Means {
    NodeId purpose;
    std::uint32_t clause;
    bool is_placed;
  };
  struct Subgoal {
    bool operator<(const Subgoal& other) const {
      return std::tie(cost, arity, node) < std::tie(other.cost, other.arity, other.node);
    }

    std::uint32_t cost, arity;
    NodeId node;
  };

  void sort_by_cost(std::vector<NodeId>& nodes) const;
  bool is_derived(NodeId node) const;
  void require(NodeId node);
  void choose_means_for(NodeId node);
  void read_support(const Derivation& derivation, NodeId node);
  void credit_other_effects(const Action& action, NodeId purpose);
  void place(NodeId goal);
  void add_step(std::uint32_t means);
  Purpose purpose_of(NodeId node) const;

  Exploration& exploration_;
  Deadline& deadline_;
  std::vector<SymbolId> symbols_;  // by relation
  Heap<Subgoal> subgoals_;
  std::vector<Means> means_;
  std::vector<std::vector<NodeId>> conditions_;  // by means: the dearest last
  std::vector<std::vector<ObjectId>> objects_;   // by means
  FlatMap<std::uint32_t> means_for_;             // by node
};

}  // namespace sofai::datalog
