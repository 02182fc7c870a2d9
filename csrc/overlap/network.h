// A simple temporal network (Dechter, Meiri and Pearl, 1991) that grows and shrinks like a stack.
// It keeps the earliest time of each node, and notices a cycle as it is closed (Cesta and Oddi,
// 1996). All nodes lie on the grid of starts, so its arithmetic is exact.
#pragma once

#include "ground/storage.h"
#include "temporal/durations.h"

namespace sofai::overlap {

// The end of a step of fixed duration is an offset from its start, and a timed literal is one from
// the origin.
struct TimePoint {
  static TimePoint at(double time) { return {0, time}; }

  std::uint32_t node;
  double offset;
};

class TemporalNetwork {
 public:
  static constexpr std::uint32_t kOrigin = 0;

  struct Mark {
    std::uint32_t nodes, edges, raises;
  };

  explicit TemporalNetwork(Deadline& deadline);

  TimePoint add_node();
  // Puts `second` at least `gap` after `first`. If that cannot be, it returns false, and the
  // network is of no use until `undo`.
  bool require(TimePoint first, TimePoint second, double gap);

  double time(TimePoint point) const { return times_[point.node] / kStepsPerUnit + point.offset; }
  // By node: how far it must lie after `source`, or minus infinity. For the origin, those are the
  // earliest times. Other paths end at the origin.
  void distances_from(std::uint32_t source, std::vector<double>& distances);

  Mark mark() const { return {times_.size(), edges_.size(), raises_.size()}; }
  void undo(Mark mark);

 private:
  static constexpr double kStepsPerUnit = 1 / kTimeGrid;

  struct Arc {
    std::uint32_t from, to, next;
    double weight;
  };
  struct Raise {
    std::uint32_t node;
    double old_time;
  };

  bool propagate(std::uint32_t cause, std::uint32_t node, double time);

  Deadline& deadline_;
  // Times and weights are whole numbers of steps of the grid.
  Buffer<double> times_;
  Buffer<std::uint32_t> first_edges_;
  Buffer<Arc> edges_;
  Buffer<Raise> raises_;
  Buffer<std::uint32_t> queue_;
};

}  // namespace sofai::overlap
