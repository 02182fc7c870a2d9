#include "routing/string_removal.h"

namespace sofai::routing {

StringRemover::StringRemover(const Problem& problem, Random& random, Deadline& deadline)
    : problem_(problem), random_(random), deadline_(deadline), neighbours_(deadline) {
  for (OrderId order = 0; order < problem.orders.size(); ++order) {
    if (problem.orders[order].has_pickup) visits_.push_back(pickup_of(order));
    visits_.push_back(delivery_of(order));
  }
  list_neighbours();
}

// The distance to a visit is what an arc costs, and then what it takes, beyond the cheapest way to
// make that visit. So neither the service nor a reward counts.
void StringRemover::list_neighbours() {
  using Distance = std::pair<double, double>;
  const std::size_t count = 2 * problem_.orders.size();
  deadline_.tick(count * count);
  std::vector<Distance> distances(count * count, {kInfinity, kInfinity});
  for (const Network& network : problem_.networks) {
    for (Node to = 1; to < network.plain_count(); ++to) {
      deadline_.tick(8 * network.size());
      Distance least(kInfinity, kInfinity);
      for (Node from = 0; from < network.plain_count(); ++from) {
        least = std::min(least, {network.arc(from, to).cost, network.arc(from, to).duration});
      }
      for (Node from = 1; from < network.plain_count(); ++from) {
        const Segment& arc = network.arc(from, to);
        if (arc.cost == kInfinity) continue;
        const double time = arc.duration - least.second;
        Distance& known = distances[network.visit_of(from) * count + network.visit_of(to)];
        known = std::min(known, {arc.cost - least.first + problem_.makespan_weight * time, time});
      }
    }
  }
  for (const VisitId seed : visits_) {
    deadline_.tick(32 * visits_.size());
    const auto distance = [&](VisitId other) {
      return std::pair(other != seed,
                       std::min(distances[seed * count + other], distances[other * count + seed]));
    };
    std::vector<VisitId> nearest = visits_;
    std::stable_sort(nearest.begin(), nearest.end(),
                     [&](VisitId a, VisitId b) { return distance(a) < distance(b); });
    neighbours_.push_back(nearest);
  }
}

Span<VisitId> StringRemover::ruin(Solution& solution, std::vector<VehicleId>& touched) {
  constexpr double kMeanRemoved = 10, kLongestString = 10;
  // A vehicle that costs much to use is saved only if its whole route goes at once.
  constexpr double kWholeRouteRate = 0.02;
  double visits = 0, used_routes = 0;
  for (const Route& route : solution.routes) {
    visits += route.visit_count();
    used_routes += route.visit_count() > 0;
  }
  const double longest =
      std::min(kLongestString, std::max(visits, 1.0) / std::max(used_routes, 1.0));
  const double most_strings = 4 * kMeanRemoved / (1 + longest) - 1;
  const auto strings = static_cast<std::size_t>(1 + random_.fraction() * most_strings);

  const Span<VisitId> nearest = neighbours_[random_.below(visits_.size())];
  deadline_.tick(16 + solution.routes.size());
  for (const VisitId visit : nearest) {
    deadline_.tick(2);
    const VehicleId vehicle = solution.vehicles[order_of(visit)];
    if (vehicle == kNone || std::count(touched.begin(), touched.end(), vehicle) > 0) continue;
    if (touched.empty() && random_.fraction() < kWholeRouteRate) {
      take_out(solution, vehicle, 1, solution.routes[vehicle].gap_count());
    } else {
      remove_string(solution, vehicle, visit, longest);
    }
    close_gaps(solution, vehicle);
    touched.push_back(vehicle);
    if (touched.size() == strings) break;
  }
  return nearest;
}

// Half of the strings are split: some visits in their middle stay.
void StringRemover::remove_string(Solution& solution, VehicleId vehicle, VisitId visit,
                                  double longest) {
  constexpr double kSplitRate = 0.5, kStopRate = 0.01;
  const Route& route = solution.routes[vehicle];
  const std::uint32_t count = route.visit_count();
  deadline_.tick(24 + count);
  std::uint32_t position = 1;
  while (route.visit(position) != visit) ++position;

  const auto removed =
      static_cast<std::uint32_t>(1 + random_.fraction() * std::min<double>(count, longest));
  std::uint32_t kept = 0;
  if (removed > 1 && removed < count && random_.fraction() < kSplitRate) {
    kept = 1;
    while (removed + kept < count && random_.fraction() > kStopRate) ++kept;
  }
  const std::uint32_t length = removed + kept;
  const std::uint32_t lowest = position > length ? position - length + 1 : 1;
  const std::uint32_t highest = std::min(position, count - length + 1);
  const std::uint32_t first = lowest + random_.below(highest - lowest + 1);
  const std::uint32_t split = kept > 0 ? first + 1 + random_.below(removed - 1) : first;
  take_out(solution, vehicle, first, split);
  take_out(solution, vehicle, split + kept, first + length);
}

// The orders at these positions become absent. Their visits stay in the route for now.
void StringRemover::take_out(Solution& solution, VehicleId vehicle, std::uint32_t first,
                             std::uint32_t end) {
  for (std::uint32_t position = first; position < end; ++position) {
    const OrderId order = order_of(solution.routes[vehicle].visit(position));
    if (std::exchange(solution.vehicles[order], kNone) != kNone) solution.absent.push_back(order);
  }
}

// A route may need the refill on the way to a visit that goes, and then the next visit takes it
// over. If it needs the visit itself, to get from one place to another in time, it goes as a whole.
void StringRemover::close_gaps(Solution& solution, VehicleId vehicle) {
  Route& route = solution.routes[vehicle];
  const Network& network = *route.network;
  old_nodes_.swap(route.nodes);
  for (const bool keeps_refills : {false, true}) {
    route.nodes.clear();
    bool needs_refill = false;
    for (const Node node : old_nodes_) {
      if (node == kTerminal) {
        route.nodes.push_back(node);
      } else if (solution.vehicles[order_of(network.visit_of(node))] == kNone) {
        needs_refill |= keeps_refills && network.approach_of(node) == Approach::kRefilling;
      } else {
        route.nodes.push_back(needs_refill ? network.approached(node, Approach::kRefilling) : node);
        needs_refill = false;
      }
    }
    if (route.update(deadline_)) return;
  }
  take_out(solution, vehicle, 1, route.gap_count());
  route.nodes = {kTerminal, kTerminal};
  route.update(deadline_);
}

}  // namespace sofai::routing
