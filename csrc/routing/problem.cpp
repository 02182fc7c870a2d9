#include "routing/problem.h"

namespace sofai::routing {
namespace {

// By variable, what one more of it adds to the cost. Nothing if that is not constant.
std::optional<std::vector<double>> cost_weights(const Numbers& numbers) {
  const LinearForm metric = LinearForm::of(numbers, numbers.metric);
  if (!metric.is_linear()) return std::nullopt;
  std::vector<double> weights(numbers.initial_values.size());
  for (const auto& [variable, weight] : metric.summands) {
    weights[variable] = numbers.metric_sign * weight;
  }
  return weights;
}

// An order that no goal asks for is left out for nothing. Another needs a step with no vehicle.
void add_orders(const Roles& roles, StepReader& reader, Problem& problem) {
  for (const Roles::Order& order : roles.orders) {
    problem.orders.push_back({order.has_pickup, order.is_required ? kInfinity : 0});
  }
  std::vector<FactId> successor;
  for (const TimedStepId step : Ids<TimedStepId>(roles.steps.size())) {
    const StepRole& role = roles.steps[step];
    if (role.vehicle != kNone || role.order == kNone) continue;
    if (role.is_pickup || role.may_queue) throw NotRouting();
    const StepReading* reading = reader.read(step, successor);
    if (!reading) continue;
    if (reading->needs_done != kNone) throw NotRouting();
    Problem::Order& order = problem.orders[role.order];
    for (const Slot& slot : reading->slots) {
      if (slot.segment.cost >= order.penalty) continue;
      order.penalty = slot.segment.cost;
      order.declining_step = step;
      order.declining_time = {slot.segment.earliest, reading->duration};
    }
  }
}

void add_vehicles(const TimedTask& task, const Roles& roles, StepReader& reader, Problem& problem,
                  Deadline& deadline) {
  std::vector<Network>& networks = problem.networks;
  networks.reserve(roles.vehicles.size());
  for (VehicleId vehicle = 0; vehicle < roles.vehicles.size(); ++vehicle) {
    std::vector<TimedStepId> steps;
    Automaton automaton(task, roles, vehicle, reader, steps, deadline);
    deadline.tick(4 * automaton.edges.size());
    std::uint32_t kind = 0;
    while (kind < networks.size() && !(networks[kind].automaton == automaton)) ++kind;
    if (kind == networks.size()) {
      networks.emplace_back(std::move(automaton), roles.orders.size(), problem.makespan_weight,
                            deadline);
    }
    if (!networks[kind].arc(kTerminal, kTerminal).allows(Progress())) throw NotRouting();
    problem.vehicles.push_back({kind, std::move(steps)});
  }
}

bool can_be_served(const Problem& problem, OrderId order) {
  return std::any_of(problem.networks.begin(), problem.networks.end(), [&](const Network& network) {
    return !network.nodes_of(delivery_of(order)).empty() &&
           network.nodes_of(pickup_of(order)).empty() != problem.orders[order].has_pickup;
  });
}

// A machine that is always in the same state, apart from the initial one, has no routes.
bool has_travel(const Problem& problem) {
  return std::any_of(problem.networks.begin(), problem.networks.end(), [](const Network& network) {
    return network.automaton.state_count() > 2 && network.size() > 1;
  });
}

// Few changes move the makespan, so the search also counts the time of every route a little.
// Where time costs nothing, it only breaks ties.
double time_price(const Problem& problem, Deadline& deadline) {
  constexpr double kShareOfMakespan = 0.5, kTieBreak = 1e-6;
  if (problem.makespan_weight > 0) {
    return kShareOfMakespan * problem.makespan_weight / problem.vehicles.size();
  }
  double costs = 0, durations = 0;
  for (const Network& network : problem.networks) {
    deadline.tick(network.automaton.edges.size());
    for (const Edge& edge : network.automaton.edges) {
      costs += std::abs(edge.segment.cost);
      durations += edge.segment.duration;
    }
  }
  return costs > 0 ? kTieBreak * costs / durations : kTieBreak;
}

}  // namespace

std::optional<Problem> recognise(const TimedTask& task, const Structure& structure, double queueing,
                                 Deadline& deadline) {
  if (structure.has_envelopes) return std::nullopt;
  const std::optional<std::vector<double>> weights = cost_weights(task.numbers());
  if (!weights || (*weights)[task.makespan_variable] < 0) return std::nullopt;
  const std::optional<Roles> roles = find_roles(task, structure, *weights, deadline);
  if (!roles) return std::nullopt;

  Problem problem;
  problem.makespan_weight = (*weights)[task.makespan_variable];
  try {
    StepReader reader(task, *roles, *weights, queueing, deadline);
    add_orders(*roles, reader, problem);
    add_vehicles(task, *roles, reader, problem, deadline);
    problem.has_estimated_times = reader.has_estimated();
  } catch (const NotRouting&) {
    return std::nullopt;
  }
  if (!has_travel(problem)) return std::nullopt;
  for (OrderId order = 0; order < problem.orders.size(); ++order) {
    if (problem.orders[order].penalty == kInfinity && !can_be_served(problem, order)) {
      return std::nullopt;
    }
  }
  const double price = time_price(problem, deadline);
  for (Network& network : problem.networks) network.set_prices(price, deadline);
  return problem;
}

}  // namespace sofai::routing
