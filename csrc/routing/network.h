// What a kind of vehicle can do, as a complete graph. A node is one way to make a visit: the state
// after it, a choice among its windows, and an approach. An arc is a path of moves from one node's
// state, followed by the step that makes the other's visit.
#pragma once

#include "routing/paths.h"

namespace sofai::routing {

// Each order has two, of which the first is its pickup, if it has one.
using VisitId = std::uint32_t;
inline VisitId pickup_of(OrderId order) { return 2 * order; }
inline VisitId delivery_of(OrderId order) { return 2 * order + 1; }
inline OrderId order_of(VisitId visit) { return visit / 2; }

using Node = std::uint32_t;
// As the origin of an arc it is the vehicle's initial state, and as the target its goal.
constexpr Node kTerminal = 0;

class Network {
 public:
  // In the cost of a path, a unit of time counts as `time_weight`. It throws NotRouting if a visit
  // can be made in very many ways, or must wait for another order.
  Network(Automaton automaton, std::size_t order_count, double time_weight, Deadline& deadline);

  // Sets the prices that guide the search: an arc's cost, and this much for each unit of its time.
  void set_prices(double time_price, Deadline& deadline);

  std::uint32_t size() const { return nodes_.size(); }
  // The first nodes are those with the cheapest approach.
  std::uint32_t plain_count() const { return plain_count_; }
  VisitId visit_of(Node node) const { return nodes_[node].visit; }
  Approach approach_of(Node node) const { return nodes_[node].approach; }
  Span<Node> nodes_of(VisitId visit) const { return nodes_by_visit_[visit]; }
  // The node that differs only in its approach, which must be one that the network has.
  Node approached(Node node, Approach approach) const;

  const Segment& arc(Node from, Node to) const { return arcs_[plain_[from] * size() + to]; }
  // By the node at the other end. The price of an arc that no route can use is infinite.
  const double* prices_from(Node from) const { return &prices_from_[plain_[from] * size()]; }
  const double* prices_to(Node to) const { return &prices_to_[to * size()]; }
  // Of any arc to that visit, even one that no route can use. It is about the price of its service.
  double least_price_to(Node to) const { return least_prices_[plain_[to]]; }

  // The edges of the automaton that an arc stands for.
  Span<std::uint32_t> path(Node from, Node to) const { return paths_[plain_[from] * size() + to]; }

  Automaton automaton;

 private:
  struct NodeKey {
    VisitId visit;
    VehicleState state;
    std::uint64_t choice;
    Approach approach = Approach::kCheapest;
  };

  std::vector<Node> add_plain_nodes();
  std::vector<Approach> useful_approaches() const;
  void add_approach(Approach approach);
  void add_arcs_from(Node origin, Span<Approach> approaches, Paths& paths, Deadline& deadline);

  std::vector<NodeKey> nodes_;
  std::uint32_t plain_count_ = 0;
  std::vector<Node> plain_;  // by node: the same with the cheapest approach
  std::vector<std::vector<Node>> nodes_by_visit_;
  // Only plain nodes have a row of arcs, since the approach makes no difference afterwards.
  Buffer<Segment> arcs_;
  Rows<std::uint32_t> paths_;
  Buffer<double> prices_from_, prices_to_;
  std::vector<double> least_prices_;
};

}  // namespace sofai::routing
