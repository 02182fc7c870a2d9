#include "overlap/network.h"

#include <cmath>

namespace sofai::overlap {

TemporalNetwork::TemporalNetwork(Deadline& deadline)
    : deadline_(deadline),
      times_(deadline),
      first_edges_(deadline),
      edges_(deadline),
      raises_(deadline),
      queue_(deadline) {
  add_node();
}

TimePoint TemporalNetwork::add_node() {
  times_.push_back(0);
  first_edges_.push_back(kNone);
  return {times_.size() - 1, 0};
}

bool TemporalNetwork::require(TimePoint first, TimePoint second, double gap) {
  constexpr double kRounding = 1e-4;  // of a step of the grid
  deadline_.tick(4);
  const double weight = std::ceil((first.offset + gap - second.offset) * kStepsPerUnit - kRounding);
  if (first.node == second.node) return weight <= 0;
  if (first.node != kOrigin) {
    edges_.push_back({first.node, second.node, first_edges_[first.node], weight});
    first_edges_[first.node] = edges_.size() - 1;
  }
  return propagate(first.node, second.node, times_[first.node] + weight);
}

// Any new cycle runs through the new edge, and so delays that edge's source, the `cause`.
bool TemporalNetwork::propagate(std::uint32_t cause, std::uint32_t node, double time) {
  queue_.clear();
  const auto raise = [&](std::uint32_t target, double floor) {
    if (floor <= times_[target]) return true;
    if (target == cause || target == kOrigin) return false;
    raises_.push_back({target, std::exchange(times_[target], floor)});
    queue_.push_back(target);
    return true;
  };
  if (!raise(node, time)) return false;
  for (std::uint32_t next = 0; next < queue_.size(); ++next) {
    const std::uint32_t from = queue_[next];
    for (std::uint32_t edge = first_edges_[from]; edge != kNone; edge = edges_[edge].next) {
      deadline_.tick(2);
      if (!raise(edges_[edge].to, times_[from] + edges_[edge].weight)) return false;
    }
  }
  return true;
}

void TemporalNetwork::distances_from(std::uint32_t source, std::vector<double>& distances) {
  deadline_.tick(times_.size());
  if (source == kOrigin) {
    distances.assign(times_.begin(), times_.end());
  } else {
    distances.assign(times_.size(), -Deadline::kNever);
    distances[source] = 0;
    queue_.assign(1, source);
    for (std::uint32_t next = 0; next < queue_.size(); ++next) {
      const std::uint32_t from = queue_[next];
      for (std::uint32_t edge = first_edges_[from]; edge != kNone; edge = edges_[edge].next) {
        deadline_.tick(2);
        const Arc& arc = edges_[edge];
        if (distances[from] + arc.weight <= distances[arc.to]) continue;
        distances[arc.to] = distances[from] + arc.weight;
        queue_.push_back(arc.to);
      }
    }
  }
  for (double& distance : distances) distance /= kStepsPerUnit;
}

void TemporalNetwork::undo(Mark mark) {
  while (raises_.size() > mark.raises) {
    const Raise raise = raises_.pop_back();
    times_[raise.node] = raise.old_time;
  }
  while (edges_.size() > mark.edges) {
    const Arc arc = edges_.pop_back();
    first_edges_[arc.from] = arc.next;
  }
  times_.resize(mark.nodes);
  first_edges_.resize(mark.nodes);
}

}  // namespace sofai::overlap
