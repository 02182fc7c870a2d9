// A relaxed plan (Hoffmann and Nebel, 2001) from a temporal relaxed planning graph, as moves.
#pragma once

#include "overlap/relaxed_graph.h"

namespace sofai::overlap {

// Which steps a search takes apart into a start and an end.
enum class Splitting { kEnclosingSteps, kAllSteps };

// The move with which a step most likely begins, after this plan.
SnapMove first_move_of(const SnapPlan& plan, TimedStepId step, Splitting splitting);

class RelaxedSnapPlanner {
 public:
  RelaxedSnapPlanner(const SnapModel& model, Splitting splitting, Deadline& deadline);

  // False if no moves can complete the plan. The rest is about the latest call.
  bool evaluate(const SnapPlan& plan);

  // About how many moves are still needed.
  std::uint32_t distance() const { return moves_.size() + repeats_; }
  // No completion ends earlier.
  double least_makespan() const { return least_makespan_; }
  // In the order of their times.
  const std::vector<SnapMove>& moves() const { return moves_; }

 private:
  struct TimedMove {
    double time;
    SnapMove move;
  };

  void note_least_makespan(const SnapPlan& plan);
  void want(std::uint32_t node);
  void take(std::uint32_t rule);
  void take_step(TimedStepId step);
  void wait_until(ItemId item, double time);
  void wait_for_reads(FactId fact, double time);
  void count_repeats(FactId comparison);

  const SnapModel& model_;
  const TimedTask& task_;
  const Splitting splitting_;
  Deadline& deadline_;
  RelaxedGraph graph_;

  const SnapPlan* plan_ = nullptr;
  Buffer<bool> is_wanted_, is_taken_;  // by node, and by rule
  Buffer<std::uint32_t> waits_;        // by item
  std::vector<std::uint32_t> agenda_;
  std::vector<TimedMove> timed_moves_;
  std::vector<SnapMove> moves_;
  std::uint32_t repeats_ = 0;
  double least_makespan_ = 0;
  Values values_;
};

}  // namespace sofai::overlap
