// What the searches for a short schedule share: the operators' footprints and durations, and the
// best timed plan so far.
#pragma once

#include "search/context.h"
#include "temporal/scheduler.h"
#include "validate/validator.h"

namespace sofai {

class TimedContext {
 public:
  // `context` is that of the temporal task's planning form. `announce` gets each better plan.
  TimedContext(const Task& temporal, SearchContext& context, std::function<void(Plan)> announce);

  // Schedules and validates a plan, and keeps it if it is the best so far.
  void offer(const Path& path);
  bool has_plan() const { return has_plan_; }
  const Path& best_path() const { return best_path_; }

  // The calls below take a duration that depends on the state to be what it is at the start, or
  // what it was in the latest valid plan.
  double duration_of(OperatorId op) { return describe(op).duration; }
  double earliest(const Timeline& timeline, OperatorId op, double from = 0);
  // Puts an operator on the timeline as early as it can go. False if timed literals forbid it.
  bool place(Timeline& timeline, OperatorId op);
  Timeline empty_timeline() const { return Timeline(scheduler_.footprints); }
  // Infinite if timed literals forbid a step.
  double makespan_of(const Path& path);

  const Task& temporal;
  SearchContext& search;
  const bool has_timed_literals;
  const bool counts_time;         // whether the makespan matters to a plan's value
  const bool minimizes_makespan;  // and whether nothing else does

 private:
  struct TimedOperator {
    Footprint footprint;
    double duration;
  };

  TimedOperator& describe(OperatorId op);

  std::function<void(Plan)> announce_;
  Scheduler scheduler_;
  Validator validator_;
  Reservation memory_;
  std::size_t bytes_ = 0;
  std::vector<std::unique_ptr<TimedOperator>> operators_;  // each is made on first use
  bool has_plan_ = false;
  Path best_path_;
  double best_cost_ = 0, best_makespan_ = 0;
};

}  // namespace sofai
