// Shortens a schedule by local search with threshold accepting (Dueck and Scheuer, 1990). One move
// reorders the steps. The other takes some out and plans anew for the goals that this opens, which
// is ruin and recreate (Schrimpf et al., 2000).
//
// Before there is a plan that meets the timed literals, it searches for one from the start.
#pragma once

#include "search/timed_search.h"

namespace sofai {

class Rescheduling {
 public:
  explicit Rescheduling(TimedContext& context);

  // Does a small piece of work. False once the search for a first plan has run out of states.
  bool work();

 private:
  struct Solution {
    Path path;
    double makespan = Timeline::kNever;
    double score = Timeline::kNever;  // the makespan, and a little for each step's end
  };

  void follow_the_best();
  void begin_search();
  Path ruined();
  Path without_idle_steps(const Path& path, const GroundState& end);
  void reorder();
  std::optional<Path> in_order_of(const std::vector<double>& priorities);
  void consider(Path path);
  Solution rated(Path path);

  TimedContext& context_;
  SearchContext& search_;
  RelaxedPlanner planner_;
  Random random_;
  Solution current_;
  Path best_path_;  // as of the last look
  double best_score_ = Timeline::kNever;

  std::optional<TimedSearch> completion_;
  std::size_t steps_left_ = 0;  // that `completion_` may take
  std::size_t attempts_ = 0;
  double reordering_work_ = 0, searching_work_ = 0;
};

}  // namespace sofai
