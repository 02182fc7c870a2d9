// The best paths of moves from one state of a vehicle, by Dijkstra's algorithm.
#pragma once

#include "routing/automaton.h"

namespace sofai::routing {

// How a vehicle gets to a visit.
enum class Approach {
  kCheapest,
  kFastest,
  kRefilling,  // the cheapest way with a step that resets a load, as reloading or refuelling does
};

class Paths {
 public:
  // A path to a target, or to a state on the way.
  struct Label {
    Segment segment = Segment::impossible();
    std::uint32_t edge = kNone, previous = kNone;  // its last edge, and the label before that
    OrderId bound_to = kNone;                      // the order that must come next
  };

  // `targets` has, by edge, the target that it reaches, or kNone for a move. In the cost of a path,
  // a unit of time counts as `time_weight`.
  Paths(const Automaton& automaton, Span<std::uint32_t> targets, std::uint32_t target_count,
        double time_weight, Deadline& deadline);

  // `done` is the order that the vehicle has just served.
  void search(VehicleState origin, OrderId done, Approach approach);

  // If no path is possible in time, it is one that tells how far away the target is.
  const Segment& segment_to(std::uint32_t target) const { return arrivals_[target].segment; }
  void list_edges_to(std::uint32_t target, std::vector<std::uint32_t>& edges) const;

 private:
  using Rank = std::tuple<bool, double, double>;

  Rank rank_of(bool is_possible, double cost, double duration) const;
  Rank rank_of(const Segment& segment) const;
  bool improve(Label& label, std::uint32_t previous, std::uint32_t edge);

  const Automaton& automaton_;
  const Span<std::uint32_t> targets_;
  const double time_weight_;
  Deadline& deadline_;
  Approach approach_ = Approach::kCheapest;
  // One for each state. With kRefilling, those after the refill follow.
  std::vector<Label> labels_;
  std::vector<Label> arrivals_;  // by target
};

}  // namespace sofai::routing
