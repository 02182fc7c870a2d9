// The states that one vehicle can reach, and its steps among them. A state is a set of the
// vehicle's own atoms: its place, and whatever flags the task keeps for it.
#pragma once

#include "routing/step_reader.h"

namespace sofai::routing {

using VehicleState = std::uint32_t;  // 0 is the initial one

// A step from a state, within one of its slots.
struct Edge {
  enum Kind : std::uint32_t { kMove, kPickup, kVisit, kGoal };

  Segment segment;
  std::uint64_t choice;  // of its slot
  VehicleState from, to;
  Kind kind;
  OrderId order, needs_done, needs_open;
};

// Vehicles that are equal have the same automaton, since it names no step and no atom.
class Automaton {
 public:
  // `steps` gets the vehicle's step for each edge, or kNone. It throws NotRouting if the states are
  // far more than the vehicle's atoms, which are then no single state variable with a few flags.
  Automaton(const TimedTask& task, const Roles& roles, VehicleId vehicle, StepReader& reader,
            std::vector<TimedStepId>& steps, Deadline& deadline);

  bool operator==(const Automaton& other) const;

  std::uint32_t state_count() const { return first_edges_.size() - 1; }
  Ids<std::uint32_t> edges_from(VehicleState state) const {
    return {first_edges_[state], first_edges_[state + 1]};
  }

  Buffer<Edge> edges;  // in the order of their first states

 private:
  std::vector<std::uint32_t> first_edges_;  // by state
};

}  // namespace sofai::routing
