#include "routing/insertion.h"

namespace sofai::routing {
namespace {

bool has_unused_vehicle(const Solution& solution) {
  return std::any_of(solution.routes.begin(), solution.routes.end(),
                     [](const Route& route) { return route.visit_count() == 0; });
}

}  // namespace

Inserter::Inserter(const Problem& problem, Random& random, Deadline& deadline)
    : problem_(problem), random_(random), deadline_(deadline) {
  for (OrderId order = 0; order < problem.orders.size(); ++order) keys_.push_back(keys_of(order));
}

// They are those of the first vehicle that can serve the order, on its way from its start.
std::array<double, Inserter::kKeys> Inserter::keys_of(OrderId order) const {
  const VisitId first = problem_.orders[order].has_pickup ? pickup_of(order) : delivery_of(order);
  for (const Network& network : problem_.networks) {
    deadline_.tick(4);
    for (const Node node : network.nodes_of(first)) {
      const Segment& arc = network.arc(kTerminal, node);
      if (!arc.is_possible()) continue;
      const double opens = arc.earliest + arc.duration, closes = arc.latest + arc.duration;
      const double load = std::abs(arc.loads[0].amount);
      return {load, arc.duration, -arc.duration, opens - closes, -opens, closes};
    }
  }
  return {};
}

void Inserter::recreate(Solution& solution, Span<OrderId> forced, std::vector<VehicleId>& touched) {
  waiting_.swap(solution.absent);
  solution.absent.clear();
  sort(waiting_);
  // A further route often pays only once several orders are in it, so now and then one is opened.
  constexpr double kOpeningRate = 0.04;
  opens_a_route_ = random_.fraction() < kOpeningRate && has_unused_vehicle(solution);
  for (const OrderId order : waiting_) {
    const bool is_forced = std::find(forced.begin(), forced.end(), order) != forced.end();
    insert(solution, order, is_forced ? kInfinity : problem_.orders[order].penalty, touched);
    opens_a_route_ = false;
  }
}

void Inserter::sort(std::vector<OrderId>& orders) {
  // kKeys stands for a random order.
  static constexpr Key kDraws[] = {kKeys, kKeys, kKeys, kKeys,         kLoad,         kLoad,
                                   kFar,  kFar,  kNear, kNarrowWindow, kEarlyOpening, kLateClosing};
  deadline_.tick(16 * orders.size());
  random_.shuffle(orders.data(), orders.data() + orders.size());
  const Key key = kDraws[random_.below(std::size(kDraws))];
  if (key == kKeys) return;
  std::stable_sort(orders.begin(), orders.end(),
                   [&](OrderId a, OrderId b) { return keys_[a][key] > keys_[b][key]; });
}

// It is left out unless its price is below `most`.
void Inserter::insert(Solution& solution, OrderId order, double most,
                      std::vector<VehicleId>& touched) {
  constexpr double kDrawingRate = 0.05;
  drawn_way_ = random_.fraction() < kDrawingRate ? random_.below(kNone) : kNone;
  best_ = {most};
  if (problem_.makespan_weight > 0) makespan_ = solution.makespan();
  has_tried_unused_.assign(problem_.networks.size(), false);
  deadline_.tick(8 + solution.routes.size() / 2);
  for (VehicleId vehicle = 0; vehicle < solution.routes.size(); ++vehicle) {
    const Route& route = solution.routes[vehicle];
    if (opens_a_route_ && route.visit_count() > 0) continue;
    const std::uint32_t kind = problem_.vehicles[vehicle].kind;
    if (route.visit_count() == 0 && std::exchange(has_tried_unused_[kind], true)) continue;
    for (const Node delivery : ways_to_try(*route.network, delivery_of(order))) {
      if (!problem_.orders[order].has_pickup) try_visit(route, vehicle, delivery);
      for (const Node pickup : ways_to_try(*route.network, pickup_of(order))) {
        try_pair(route, vehicle, pickup, delivery);
      }
    }
  }
  if (best_.vehicle == kNone) return solution.absent.push_back(order);

  Route& route = solution.routes[best_.vehicle];
  std::vector<Node>& nodes = route.nodes;
  nodes.insert(nodes.begin() + best_.delivery.gap + 1, best_.delivery.node);
  if (best_.pickup.node != kNone)
    nodes.insert(nodes.begin() + best_.pickup.gap + 1, best_.pickup.node);
  touched.push_back(best_.vehicle);
  if (route.update(deadline_)) {
    solution.vehicles[order] = best_.vehicle;
    return;
  }
  // Sums that are taken in another order can round to the other side of a limit.
  const auto is_new = [&](Node node) {
    return node == best_.pickup.node || node == best_.delivery.node;
  };
  nodes.erase(std::remove_if(nodes.begin(), nodes.end(), is_new), nodes.end());
  route.update(deadline_);
  solution.absent.push_back(order);
}

// A way that costs more now, such as an early refill, may make room for later orders. So now and
// then a single one is drawn.
Span<Node> Inserter::ways_to_try(const Network& network, VisitId visit) const {
  const Span<Node> ways = network.nodes_of(visit);
  if (drawn_way_ == kNone || ways.empty()) return ways;
  return {&ways[drawn_way_ % ways.size()], 1};
}

void Inserter::try_visit(const Route& route, VehicleId vehicle, Node node) {
  const double* const to_node = route.network->prices_to(node);
  const double* const from_node = route.network->prices_from(node);
  const std::uint32_t gaps = route.gap_count();
  deadline_.tick(2 + gaps / 2);
  for (std::uint32_t gap = 0; gap < gaps; ++gap) {
    const Node from = route.nodes[gap];
    const double price = to_node[from] + from_node[route.nodes[gap + 1]] - route.prices[gap];
    if (price >= best_.price) continue;
    const Place place{gap, node};
    if (const auto whole = checked(route, place, from, route.before[gap], price)) {
      best_ = {*whole, vehicle, {kNone, kNone}, place};
    }
  }
}

// For each gap of the pickup, it follows the route from there with the order aboard.
void Inserter::try_pair(const Route& route, VehicleId vehicle, Node pickup, Node delivery) {
  const Network& network = *route.network;
  const double* const to_delivery = network.prices_to(delivery);
  const double* const from_delivery = network.prices_from(delivery);
  const std::uint32_t gaps = route.gap_count();
  deadline_.tick(4 + gaps);
  for (std::uint32_t first = 0; first < gaps; ++first) {
    double price_so_far = network.prices_to(pickup)[route.nodes[first]];
    const Segment& arrival = network.arc(route.nodes[first], pickup);
    if (price_so_far == kInfinity || !arrival.allows(route.before[first])) continue;
    Progress progress = arrival.after(route.before[first]);
    Node from = pickup;
    for (std::uint32_t gap = first; gap < gaps; ++gap) {
      deadline_.tick(3);
      const Node next = route.nodes[gap + 1];
      price_so_far -= route.prices[gap];
      const double price = price_so_far + to_delivery[from] + from_delivery[next];
      const Place place{gap, delivery};
      if (price < best_.price) {
        if (const auto whole = checked(route, place, from, progress, price)) {
          best_ = {*whole, vehicle, {first, pickup}, place};
        }
      }
      const Segment& onward = network.arc(from, next);
      if (!onward.allows(progress)) break;
      progress = onward.after(progress);
      price_so_far += network.prices_from(from)[next];
      from = next;
    }
  }
}

// The price with what the insertion adds to the makespan, if it fits and is the best so far. Now
// and then it blinks, and passes over a place that would be.
std::optional<double> Inserter::checked(const Route& route, Place place, Node from,
                                        const Progress& before, double price) {
  constexpr double kBlinkRate = 0.01;
  deadline_.tick(2);
  const Segment& arrival = route.network->arc(from, place.node);
  if (!arrival.allows(before)) return std::nullopt;
  const Segment& departure = route.network->arc(place.node, route.nodes[place.gap + 1]);
  const Progress served = arrival.after(before);
  if (!departure.allows(served)) return std::nullopt;
  const Segment& rest = route.rest[place.gap];
  const Progress rejoined = departure.after(served);
  if (!rest.allows(rejoined)) return std::nullopt;
  price += problem_.makespan_weight * std::max(0.0, rest.finish(rejoined.time) - makespan_);
  if (price >= best_.price || random_.fraction() < kBlinkRate) return std::nullopt;
  return price;
}

}  // namespace sofai::routing
