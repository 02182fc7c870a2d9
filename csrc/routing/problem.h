// A timed task as a vehicle routing problem.
#pragma once

#include "routing/network.h"

namespace sofai::routing {

struct Problem {
  struct Order {
    bool has_pickup;
    // The cost of leaving it out, which is infinite if it must be served.
    double penalty;
    // The step that declines it, if it takes one.
    TimedStepId declining_step = kNone;
    Timing declining_time = {};
  };

  struct Vehicle {
    std::uint32_t kind;              // a place in `networks`
    std::vector<TimedStepId> steps;  // by the edge of its automaton
  };

  const Network& network_of(VehicleId vehicle) const { return networks[vehicles[vehicle].kind]; }

  std::vector<Order> orders;
  std::vector<Vehicle> vehicles;
  std::vector<Network> networks;
  double makespan_weight = 0;  // in the cost
  // The times of routes are only estimates, since steps queue, refill for a chosen time, or wait
  // for other routes.
  bool has_estimated_times = false;
};

// Nothing unless the task's vehicles share nothing but their orders, locks, capacities and budgets,
// and its metric is linear. A step that needs what is shared is taken to wait `queueing` times its
// duration.
std::optional<Problem> recognise(const TimedTask& task, const Structure& structure, double queueing,
                                 Deadline& deadline);

}  // namespace sofai::routing
