// One worker's tools for a temporal task: the operators' footprints and durations, and schedules.
#pragma once

#include "model/scratch.h"
#include "search/schedule.h"

namespace sofai {

class TimedContext {
 public:
  // `scratch` is for the temporal task's planning form.
  TimedContext(const Task& temporal, Scratch& scratch);

  // Nothing if the path has no valid schedule, or is plainly no better than `best`.
  std::optional<Schedule> schedule_if_promising(const Path& path, const Schedule* best);
  // From now on, the steps of this schedule are taken to last as long as they do there.
  void learn_durations(const Schedule& schedule);

  // The calls below take a duration that depends on the state to be what it is at the start, or
  // what has been learnt.
  double duration_of(OperatorId op) { return describe(op).duration; }
  double earliest(const Timeline& timeline, OperatorId op, double from = 0);
  // Puts an operator on the timeline as early as it can go. False if timed literals forbid it.
  bool place(Timeline& timeline, OperatorId op);
  Timeline empty_timeline() const { return Timeline(scheduler_.footprints); }
  // Infinite if timed literals forbid a step.
  double makespan_of(const Path& path);

  const Task& temporal;
  Scratch& search;
  const bool has_timed_literals;
  const bool counts_time;         // whether the makespan matters to a plan's value
  const bool minimizes_makespan;  // and whether nothing else does

 private:
  struct TimedOperator {
    Footprint footprint;
    double duration;
  };

  TimedOperator& describe(OperatorId op);

  ScheduleMaker maker_;
  Scheduler& scheduler_;
  std::vector<std::unique_ptr<TimedOperator>> operators_;  // each is made on first use
};

}  // namespace sofai
