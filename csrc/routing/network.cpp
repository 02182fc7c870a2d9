#include "routing/network.h"

#include <queue>

namespace sofai::routing {
namespace {

// The best known path to a state or a node.
struct Label {
  Segment segment = Segment::impossible();
  std::uint32_t last_edge = kNone;
  OrderId bound_to = kNone;  // the order that must come next
};

// Possible paths go first. The others are kept since they tell how far apart two visits are.
std::tuple<bool, double, double> rank_of(const Segment& segment, double time_weight) {
  return {!segment.is_possible(), segment.cost + time_weight * segment.duration, segment.duration};
}

}  // namespace

Network::Network(Automaton explored, std::size_t order_count, double time_weight,
                 Deadline& deadline)
    : automaton(std::move(explored)),
      nodes_{{kNone, 0, 0}},
      nodes_by_visit_(2 * order_count),
      arcs_(deadline),
      paths_(deadline),
      prices_from_(deadline),
      prices_to_(deadline) {
  deadline.tick(4 * automaton.edges.size());
  add_nodes();
  refuse_precedences();
  for (Node origin = 0; origin < size(); ++origin) add_arcs_from(origin, time_weight, deadline);
}

void Network::add_nodes() {
  constexpr std::size_t kMostWays = 12;
  for (const Edge& edge : automaton.edges) {
    if (edge.order == kNone) {
      targets_.push_back(edge.kind == Edge::kGoal ? kTerminal : kNone);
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
      nodes_.push_back({visit, edge.to, edge.choice});
    }
    targets_.push_back(*way);
  }
}

// An arc knows only that the visit at its origin is done. That is enough for a step that leaves
// that visit's place, but not for a visit at another place that must come later.
void Network::refuse_precedences() const {
  for (const Edge& edge : automaton.edges) {
    if (edge.needs_done != kNone && edge.from == edge.to) throw NotRouting();
  }
}

// Dijkstra's algorithm over the moves.
void Network::add_arcs_from(Node origin, double time_weight, Deadline& deadline) {
  using Entry = std::pair<std::tuple<bool, double, double>, VehicleState>;
  const OrderId done = origin == kTerminal ? kNone : order_of(visit_of(origin));
  const VehicleState first = nodes_[origin].state;
  std::vector<Label> states(automaton.state_count()), nodes(size());
  std::vector<bool> is_settled(states.size());
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  deadline.tick(8 * states.size() + 32 * nodes.size());
  states[first].segment = Segment();
  queue.push({{}, first});

  while (!queue.empty()) {
    const VehicleState state = queue.top().second;
    queue.pop();
    if (is_settled[state]) continue;
    is_settled[state] = true;
    const Label& here = states[state];
    deadline.tick(32 + 2 * automaton.edges_from(state).size());
    for (const std::uint32_t index : automaton.edges_from(state)) {
      const Edge& edge = automaton.edges[index];
      const bool is_move = edge.kind == Edge::kMove;
      if (is_move && is_settled[edge.to]) continue;
      if (edge.needs_done != kNone && edge.needs_done != done) continue;
      if (here.bound_to != kNone && here.bound_to != edge.order) continue;
      Label& there = is_move ? states[edge.to] : nodes[targets_[index]];
      const double cost = here.segment.cost + edge.segment.cost;
      const double duration = here.segment.duration + edge.segment.duration;
      const auto known = rank_of(there.segment, time_weight);
      if (std::tuple(false, cost + time_weight * duration, duration) >= known) continue;
      deadline.tick(16);
      const Segment segment = here.segment.then(edge.segment);
      const auto rank = rank_of(segment, time_weight);
      if (rank >= known) continue;
      there = {segment, index, edge.needs_open};
      if (is_move) queue.push({rank, edge.to});
    }
  }

  std::vector<std::uint32_t> path;
  for (const Label& label : nodes) {
    path.clear();
    for (std::uint32_t edge = label.last_edge; edge != kNone;) {
      path.push_back(edge);
      edge = states[automaton.edges[edge].from].last_edge;
    }
    std::reverse(path.begin(), path.end());
    arcs_.push_back(label.segment);
    paths_.push_back(path);
  }
}

void Network::set_prices(double time_price, Deadline& deadline) {
  deadline.tick(8 * arcs_.size());
  std::vector<double> earliest_finish(size(), kInfinity);
  for (Node from = 0; from < size(); ++from) {
    for (Node to = 0; to < size(); ++to) {
      if (!arc(from, to).is_possible()) continue;
      earliest_finish[to] = std::min(earliest_finish[to], arc(from, to).finish(0));
    }
  }
  earliest_finish[kTerminal] = 0;
  least_prices_.assign(size(), kInfinity);
  prices_from_.assign(arcs_.size(), kInfinity);
  prices_to_.assign(arcs_.size(), kInfinity);
  for (Node from = 0; from < size(); ++from) {
    for (Node to = 0; to < size(); ++to) {
      const Segment& segment = arc(from, to);
      const double price = segment.cost + time_price * segment.duration;
      least_prices_[to] = std::min(least_prices_[to], price);
      if (earliest_finish[from] > segment.latest + kRounding) continue;
      prices_from_[from * size() + to] = prices_to_[to * size() + from] = price;
    }
  }
}

}  // namespace sofai::routing
