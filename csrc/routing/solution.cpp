#include "routing/solution.h"

#include <numeric>

namespace sofai::routing {

bool Route::update(Deadline& deadline) {
  const std::uint32_t gaps = gap_count();
  deadline.tick(4 + 3 * gaps);
  prices.resize(gaps);
  before.resize(gaps);
  rest.resize(gaps);
  Progress progress;
  cost_ = price_ = 0;
  for (std::uint32_t gap = 0; gap < gaps; ++gap) {
    const Segment& arc = network->arc(nodes[gap], nodes[gap + 1]);
    if (!arc.allows(progress)) return false;
    before[gap] = progress;
    prices[gap] = network->prices_from(nodes[gap])[nodes[gap + 1]];
    progress = arc.after(progress);
    cost_ += arc.cost;
    price_ += prices[gap];
  }
  finish_ = progress.time;
  rest.back() = Segment();
  for (std::uint32_t gap = gaps - 1; gap > 0; --gap) {
    rest[gap - 1] = network->arc(nodes[gap], nodes[gap + 1]).then(rest[gap]);
  }
  return true;
}

Solution::Solution(const Problem& problem, Deadline& deadline)
    : problem(&problem), vehicles(problem.orders.size(), kNone), absent(problem.orders.size()) {
  std::iota(absent.begin(), absent.end(), 0);
  for (VehicleId vehicle = 0; vehicle < problem.vehicles.size(); ++vehicle) {
    routes.emplace_back(problem.network_of(vehicle)).update(deadline);
  }
}

void Solution::restore(const Solution& other, Span<VehicleId> touched, Deadline& deadline) {
  deadline.tick(8 + vehicles.size() / 16);
  for (const VehicleId vehicle : touched) {
    deadline.tick(8 + other.routes[vehicle].gap_count());
    routes[vehicle] = other.routes[vehicle];
  }
  vehicles = other.vehicles;
  absent = other.absent;
}

double Solution::makespan() const {
  double makespan = 0;
  for (const Route& route : routes) makespan = std::max(makespan, route.finish());
  return makespan;
}

std::size_t Solution::missing() const {
  return std::count_if(absent.begin(), absent.end(),
                       [&](OrderId order) { return problem->orders[order].penalty == kInfinity; });
}

double Solution::cost() const {
  double cost = penalties_and_makespan();
  for (const Route& route : routes) cost += route.cost();
  return cost;
}

double Solution::price() const {
  double price = penalties_and_makespan();
  for (const Route& route : routes) price += route.price();
  return price;
}

double Solution::penalties_and_makespan() const {
  double sum = problem->makespan_weight * makespan();
  for (const OrderId order : absent) {
    const double penalty = problem->orders[order].penalty;
    if (penalty < kInfinity) sum += penalty;
  }
  return sum;
}

namespace {

// Calls visit(step, segment) on each edge of a vehicle's route. The step may be kNone.
template <class Visit>
void each_edge_of(const Solution& solution, VehicleId vehicle, const Visit& visit) {
  const Route& route = solution.routes[vehicle];
  for (std::uint32_t gap = 0; gap < route.gap_count(); ++gap) {
    for (const std::uint32_t edge : route.network->path(route.nodes[gap], route.nodes[gap + 1])) {
      visit(solution.problem->vehicles[vehicle].steps[edge],
            route.network->automaton.edges[edge].segment);
    }
  }
}

}  // namespace

std::vector<std::vector<TimedStepId>> sequences_of(const Solution& solution, Deadline& deadline) {
  assert(solution.missing() == 0);
  std::vector<std::vector<TimedStepId>> sequences(solution.routes.size());
  for (VehicleId vehicle = 0; vehicle < solution.routes.size(); ++vehicle) {
    each_edge_of(solution, vehicle, [&](TimedStepId step, const Segment&) {
      deadline.tick(4);
      if (step != kNone) sequences[vehicle].push_back(step);
    });
  }
  for (const OrderId absent : solution.absent) {
    const TimedStepId step = solution.problem->orders[absent].declining_step;
    if (step != kNone) sequences.push_back({step});
  }
  return sequences;
}

TimedPlan plan_of(const Solution& solution, const TimedTask& task, Deadline& deadline) {
  assert(solution.missing() == 0 && !solution.problem->has_estimated_times);
  const Problem& problem = *solution.problem;
  std::vector<std::pair<TimedStepId, Timing>> steps;
  for (const OrderId absent : solution.absent) {
    const Problem::Order& order = problem.orders[absent];
    if (order.declining_step != kNone)
      steps.emplace_back(order.declining_step, order.declining_time);
  }
  for (VehicleId vehicle = 0; vehicle < solution.routes.size(); ++vehicle) {
    double time = 0;
    each_edge_of(solution, vehicle, [&](TimedStepId step, const Segment& segment) {
      deadline.tick(64);
      const double start = without_rounding_error(std::max(time, segment.earliest));
      time = segment.finish(time);
      if (step == kNone) return;
      const double duration = task.duration_range(step, task.initial_state.values).shortest;
      steps.emplace_back(step, Timing{start, duration});
    });
  }
  std::stable_sort(steps.begin(), steps.end(),
                   [](const auto& a, const auto& b) { return a.second.start < b.second.start; });
  TimedPlan plan;
  for (const auto& [step, timing] : steps) {
    task.add_to(plan.steps, step);
    plan.timings.push_back(timing);
  }
  return plan;
}

}  // namespace sofai::routing
