// Every reachable state of a small task, and its exact cost to a goal. Tasks that
// differ only in their initial state and goal share one expansion.
#pragma once

#include "ground/state_registry.h"
#include "sim/arithmetic.h"
#include "sim/successors.h"

namespace sofai {

class StateSpace {
 public:
  // Throws OutOfTime, or std::bad_alloc when the memory is used up, or past `most_steps`
  // transitions. `task` must outlive the space.
  StateSpace(const Task& task, const Deadline& deadline, std::shared_ptr<MemoryBudget> memory,
             std::size_t most_steps);

  // Whether `other` has the same domain, objects and static facts, and starts in this space.
  bool covers(const Task& other);
  // Works out the costs to the goal of a covered task.
  void compute_costs(const Task& other, const Deadline& deadline);

  // Infinity for a dead end. The costs must have been computed, and `state` must be in the space.
  double cost_to_goal(const State& state) {
    const StateId id = registry_.find(state);
    if (id >= costs_.size()) throw std::logic_error("the state has no known cost");
    return costs_[id];
  }
  void unpack(StateId id, State& state) const { registry_.unpack(id, state); }
  std::uint32_t size() const { return registry_.size(); }
  std::size_t steps() const { return steps_; }

 private:
  struct Arc {
    StateId state;
    std::uint32_t cost;  // its number in `step_costs_`, which keeps an arc small
  };

  const Task& task_;
  const std::shared_ptr<MemoryBudget> memory_;
  Deadline deadline_;
  StateRegistry registry_;
  Buffer<std::uint64_t, StateId>
      signatures_;  // a state's facts' bits, which rule most out as goals
  Interner<double> step_costs_;
  Rows<Arc, StateId> predecessors_;
  Buffer<double, StateId> costs_;
  std::size_t steps_ = 0;
};

// A free step counts for a little, so that a cheapest plan never goes in circles.
inline double effort(double cost) { return cost > 0 ? cost : 1.0 / 1024; }

// Whether a step of this cost keeps to a cheapest plan.
inline bool is_optimal(double before, double step, double after) {
  return !is_cheaper(before, after + effort(step));
}

}  // namespace sofai
