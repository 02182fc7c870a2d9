#include "routing/network.h"

namespace sofai::routing {

Network::Network(Automaton explored, std::size_t order_count, double time_weight,
                 Deadline& deadline)
    : automaton(std::move(explored)),
      nodes_{{kNone, 0, 0}},
      plain_{kTerminal},
      nodes_by_visit_(2 * order_count),
      arcs_(deadline),
      paths_(deadline),
      prices_from_(deadline),
      prices_to_(deadline) {
  deadline.tick(8 * automaton.edges.size());
  const std::vector<Node> targets = add_plain_nodes();
  plain_count_ = size();
  const std::vector<Approach> approaches = useful_approaches();
  for (const Approach approach : approaches) {
    if (approach != Approach::kCheapest) add_approach(approach);
  }
  Paths paths(automaton, targets, plain_count_, time_weight, deadline);
  for (Node origin = 0; origin < plain_count_; ++origin)
    add_arcs_from(origin, approaches, paths, deadline);
}

// It returns the node that each edge reaches, or kNone for a move.
std::vector<Node> Network::add_plain_nodes() {
  constexpr std::size_t kMostWays = 12;
  std::vector<Node> targets;
  for (const Edge& edge : automaton.edges) {
    // An arc knows only that the visit at its origin is done. That is enough for a step that leaves
    // that visit's place, but not for a service elsewhere that must come later.
    if (edge.needs_done != kNone && edge.from == edge.to) throw NotRouting();
    if (edge.order == kNone) {
      targets.push_back(edge.kind == Edge::kGoal ? kTerminal : kNone);
      continue;
    }
    const VisitId visit =
        edge.kind == Edge::kPickup ? pickup_of(edge.order) : delivery_of(edge.order);
    std::vector<Node>& ways = nodes_by_visit_[visit];
    auto way = std::find_if(ways.begin(), ways.end(), [&](Node node) {
      return nodes_[node].state == edge.to && nodes_[node].choice == edge.choice;
    });
    if (way == ways.end()) {
      if (ways.size() == kMostWays) throw NotRouting();
      way = ways.insert(ways.end(), size());
      plain_.push_back(size());
      nodes_.push_back({visit, edge.to, edge.choice});
    }
    targets.push_back(*way);
  }
  return targets;
}

// The fastest path can differ from the cheapest only if moves differ in their cost for a unit of
// time. Steps that stay in place or take no time, such as one that hires the vehicle, do not count.
std::vector<Approach> Network::useful_approaches() const {
  constexpr double kSameRate = 1e-6;
  double lowest_rate = kInfinity, highest_rate = 0;
  bool can_refill = false;
  for (const Edge& edge : automaton.edges) {
    if (edge.kind != Edge::kMove) continue;
    can_refill |= edge.segment.refills();
    const double duration = edge.segment.duration - kSeparation;
    if (edge.from == edge.to || duration < kTimeGrid) continue;
    lowest_rate = std::min(lowest_rate, edge.segment.cost / duration);
    highest_rate = std::max(highest_rate, edge.segment.cost / duration);
  }
  std::vector<Approach> approaches{Approach::kCheapest};
  if (highest_rate > (1 + kSameRate) * lowest_rate) approaches.push_back(Approach::kFastest);
  if (can_refill) approaches.push_back(Approach::kRefilling);
  return approaches;
}

void Network::add_approach(Approach approach) {
  for (Node plain = 1; plain < plain_count_; ++plain) {
    nodes_by_visit_[visit_of(plain)].push_back(size());
    plain_.push_back(plain);
    nodes_.push_back(nodes_[plain]);
    nodes_.back().approach = approach;
  }
}

Node Network::approached(Node node, Approach approach) const {
  const Span<Node> ways = nodes_of(visit_of(node));
  return *std::find_if(ways.begin(), ways.end(), [&](Node other) {
    return plain_[other] == plain_[node] && approach_of(other) == approach;
  });
}

void Network::add_arcs_from(Node origin, Span<Approach> approaches, Paths& paths,
                            Deadline& deadline) {
  const OrderId done = origin == kTerminal ? kNone : order_of(visit_of(origin));
  std::vector<std::uint32_t> edges;
  for (const Approach approach : approaches) {
    paths.search(nodes_[origin].state, done, approach);
    for (Node to = approach == Approach::kCheapest ? 0 : 1; to < plain_count_; ++to) {
      deadline.tick(24);
      paths.list_edges_to(to, edges);
      arcs_.push_back(paths.segment_to(to));
      paths_.push_back(edges);
    }
  }
}

void Network::set_prices(double time_price, Deadline& deadline) {
  deadline.tick(8 * size() * size());
  std::vector<double> earliest_finish(plain_count_, kInfinity);
  least_prices_.assign(plain_count_, kInfinity);
  const auto price_of = [&](const Segment& arc) { return arc.cost + time_price * arc.duration; };
  for (Node from = 0; from < plain_count_; ++from) {
    for (Node to = 0; to < size(); ++to) {
      const Node plain = plain_[to];
      least_prices_[plain] = std::min(least_prices_[plain], price_of(arc(from, to)));
      if (!arc(from, to).is_possible()) continue;
      earliest_finish[plain] = std::min(earliest_finish[plain], arc(from, to).finish(0));
    }
  }
  earliest_finish[kTerminal] = 0;
  prices_from_.assign(arcs_.size(), kInfinity);
  prices_to_.assign(std::size_t{size()} * size(), kInfinity);
  for (Node from = 0; from < size(); ++from) {
    for (Node to = 0; to < size(); ++to) {
      if (earliest_finish[plain_[from]] > arc(from, to).latest + kRounding) continue;
      prices_to_[to * size() + from] = price_of(arc(from, to));
      prices_from_[plain_[from] * size() + to] = price_of(arc(from, to));
    }
  }
}

}  // namespace sofai::routing
