// Meets the goals one at a time, each by a short search that keeps those already met. The next goal
// is the one that looks cheapest, as a greedy dispatcher would choose. It never backtracks: where a
// goal cannot be reached in time, it starts again with that goal earlier and with more time.
#pragma once

#include "search/best_first.h"

namespace sofai {

class GoalAgenda : public Search {
 public:
  // Which goal looks cheapest.
  enum class Order {
    kWholeCost,
    // What must be paid in any order, such as carrying a load, should not decide the order. So
    // this counts only the cost of what the goal's last step uses up, such as having the load.
    kCostToBegin,
  };

  // `settings` are those of the short searches. Their seed, unless it is 0, also varies the order.
  // `weighting` is how the goals' costs are counted.
  GoalAgenda(Scratch& scratch, BestFirstSearch::Settings settings, Weighting weighting,
             Order order);

  Outcome step() override;
  Path path() const override { return path_; }

 private:
  Outcome choose_goal();
  double rank_of(FactId goal) const;
  void restart();
  void append(const Path& more);

  Scratch& scratch_;
  BestFirstSearch::Settings settings_;
  AdditiveCosts& costs_;
  const Order order_;
  Random random_;
  Path path_;
  GroundState state_;
  std::vector<FactId> agenda_;  // the goals that are kept, and last the one being sought
  Buffer<std::uint32_t, FactId> failures_;
  std::optional<BestFirstSearch> search_;
  double steps_per_goal_;
  std::size_t steps_taken_ = 0;
};

}  // namespace sofai
