// A route for each vehicle, and the orders that are in none.
#pragma once

#include "routing/problem.h"
#include "validate/timed_plan.h"

namespace sofai::routing {

// Gap i lies between nodes[i] and nodes[i + 1]. What is stored for it prices and checks an
// insertion there in constant time.
struct Route {
  explicit Route(const Network& network) : network(&network) {}

  // Must follow each change of `nodes`. False if the route breaks a window or a limit.
  bool update(Deadline& deadline);

  std::uint32_t visit_count() const { return nodes.size() - 2; }
  std::uint32_t gap_count() const { return nodes.size() - 1; }
  VisitId visit(std::uint32_t position) const { return network->visit_of(nodes[position]); }
  double cost() const { return cost_; }
  double price() const { return price_; }
  double finish() const { return finish_; }

  const Network* network;
  std::vector<Node> nodes = {kTerminal, kTerminal};
  // By gap.
  std::vector<double> prices;    // of its arc
  std::vector<Progress> before;  // its arc
  std::vector<Segment> rest;     // after its arc

 private:
  double cost_ = 0, price_ = 0, finish_ = 0;
};

struct Solution {
  // All its routes are empty.
  Solution(const Problem& problem, Deadline& deadline);

  // Becomes `other` again, from which it differs only in the routes that either has touched.
  void restore(const Solution& other, Span<VehicleId> touched, Deadline& deadline);

  double makespan() const;
  // How many required orders are left out.
  std::size_t missing() const;
  // Both leave out the missing orders. The first is the metric, less a constant, and the second
  // guides the search.
  double cost() const;
  double price() const;

  const Problem* problem;
  std::vector<Route> routes;        // by vehicle
  std::vector<VehicleId> vehicles;  // by order, or kNone
  std::vector<OrderId> absent;

 private:
  double penalties_and_makespan() const;
};

// No order may be missing from the solution of either of these.

// The steps of each vehicle, and then each step that declines an order on its own.
std::vector<std::vector<TimedStepId>> sequences_of(const Solution& solution, Deadline& deadline);
// Each step starts as early as it can. The problem's times must be exact.
TimedPlan plan_of(const Solution& solution, const TimedTask& task, Deadline& deadline);

}  // namespace sofai::routing
