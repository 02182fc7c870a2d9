// A greedy search in which each state has the timeline of the path to it. Its relaxed plans reach
// each fact as early as they can (after Smith and Weld, IJCAI 1999), and so give work to whoever is
// free first, and see which timed literals can still be met.
#pragma once

#include "search/open_lists.h"
#include "search/search.h"
#include "search/search_space.h"
#include "search/timed_context.h"

namespace sofai {

class TimedSearch : public Search, private AdditiveCosts::Clock {
 public:
  struct Settings {
    double bound = Timeline::kNever;  // paths that end this late are dropped
    double greed = 1;  // the weight of the work that is left, beside the expected makespan
    double noise = 0;  // relaxed plans take each duration to be up to this part shorter
    double care = 0;   // the chance that a jump goes for one goal alone
    std::uint64_t seed = 0;
  };

  // It completes `prefix`, which must apply. `planner` is lent to it for each step.
  TimedSearch(TimedContext& context, RelaxedPlanner& planner, const Settings& settings,
              Path prefix);

  Outcome step() override;
  Path path() const override;

 private:
  std::uint32_t finish(OperatorId op, std::uint32_t ready) override;
  bool follow(const Edge& edge);
  Outcome visit(const Edge& edge);
  double estimate();
  void expand(StateId id, double key);
  void add_jumps();
  void add_jump(Span<OperatorId> operators);

  TimedContext& context_;
  Scratch& search_;
  RelaxedPlanner& planner_;
  const Settings settings_;
  const Path prefix_;
  Random random_;
  double ticks_per_time_;

  SearchSpace tree_;
  LowestFirst preferred_, others_;
  std::size_t turns_ = 0;
  Buffer<Move> moves_;
  Buffer<OperatorId> applicable_;
  GroundState state_;
  Timeline after_prefix_, timeline_, relaxed_timeline_;
  double work_done_ = 0;  // the sum of the durations on the path to the state
  StateId found_ = kNone;
};

}  // namespace sofai
