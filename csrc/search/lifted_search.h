// A search for tasks that are too large to ground. It takes states with a new atom first, and then
// those with the most goals met (Corrêa and Seipp, "Best-First Width Search for Lifted Classical
// Planning", ICAPS 2022).
#pragma once

#include <functional>

#include "ground/state_registry.h"
#include "sim/successors.h"

namespace sofai {

class LiftedSearch {
 public:
  // When some steps end if they are scheduled, or nothing if they cannot be.
  using EndOf = std::function<std::optional<double>(const Plan& steps)>;

  // With `end_of`, it keeps to steps that can be scheduled, and searches again from a state when it
  // finds an earlier way there.
  LiftedSearch(const Task& task, Deadline& deadline, std::size_t& expansions, EndOf end_of = {});

  // Nothing once it has run out of states. If the first call does, and it has no `end_of`, there is
  // no plan.
  std::optional<Plan> next_plan();

 private:
  using NodeNumber = std::uint32_t;

  struct Node {
    StateId state;
    NodeNumber parent;
  };

  struct Entry {
    // Novel states are on top, then those with the most goals met, and then the oldest.
    bool operator<(const Entry& other) const {
      return std::tie(is_novel, goals, other.node) < std::tie(other.is_novel, other.goals, node);
    }

    bool is_novel;
    std::uint32_t goals;
    NodeNumber node;
  };

  void expand(NodeNumber node);
  bool reach(const State& state, NodeNumber parent, StepRow step);
  std::optional<StateId> register_if_better(const State& state, NodeNumber parent, StepRow step);
  Plan plan_to(NodeNumber node) const;

  const Task& task_;
  Deadline& deadline_;
  std::size_t& expansions_;
  const EndOf end_of_;
  Successors successors_;
  World goal_counter_;
  StateRegistry registry_;
  Buffer<double, StateId> ends_;  // with `end_of_`: the earliest
  Buffer<Node> nodes_;
  Rows<std::uint32_t> steps_;  // by node: the action that led to it, then its arguments
  Interner<std::uint64_t> seen_atoms_;
  Heap<Entry> open_;

  NodeNumber expanded_ = kNone;
  Buffer<std::uint32_t> applicable_;  // there, in the form of `steps_` and end to end
  std::size_t next_applicable_ = 0;
  State state_, successor_;
  Plan step_;
  std::vector<Atom> added_;
};

}  // namespace sofai
