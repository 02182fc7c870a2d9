// The recreate step: greedy insertion with blinks (Christiaens and Vanden Berghe, 2020).
#pragma once

#include "routing/solution.h"
#include "support/random.h"

namespace sofai::routing {

class Inserter {
 public:
  Inserter(const Problem& problem, Random& random, Deadline& deadline);

  // Puts each absent order where it costs least, if it fits anywhere and is worth it. Orders in
  // `forced` are served even at a loss. It appends the vehicles that it changes to `touched`.
  void recreate(Solution& solution, Span<OrderId> forced, std::vector<VehicleId>& touched);

 private:
  struct Place {
    std::uint32_t gap;
    Node node;
  };

  struct Insertion {
    double price;
    VehicleId vehicle = kNone;
    Place pickup = {kNone, kNone}, delivery = {};
  };

  // What orders are sorted by. Higher values go first.
  enum Key { kLoad, kFar, kNear, kNarrowWindow, kEarlyOpening, kLateClosing, kKeys };

  std::array<double, kKeys> keys_of(OrderId order) const;
  void sort(std::vector<OrderId>& orders);
  void insert(Solution& solution, OrderId order, double most, std::vector<VehicleId>& touched);
  Span<Node> ways_to_try(const Network& network, VisitId visit) const;
  void try_visit(const Route& route, VehicleId vehicle, Node node);
  void try_pair(const Route& route, VehicleId vehicle, Node pickup, Node delivery);
  std::optional<double> checked(const Route& route, Place place, Node from, const Progress& before,
                                double price);

  const Problem& problem_;
  Random& random_;
  Deadline& deadline_;
  std::vector<std::array<double, kKeys>> keys_;  // by order
  std::vector<OrderId> waiting_;
  std::vector<char> has_tried_unused_;  // by kind of vehicle
  // While an order is being inserted.
  Insertion best_ = {};
  double makespan_ = 0;
  bool opens_a_route_ = false;
  std::uint32_t drawn_way_ = kNone;
};

}  // namespace sofai::routing
