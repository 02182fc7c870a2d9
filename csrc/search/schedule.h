// Plans of a temporal task's planning form, placed in time and validated.
#pragma once

#include "ground/ground_task.h"
#include "temporal/scheduler.h"
#include "validate/timed_plan.h"

namespace sofai {

struct Schedule {
  // One whose metric is undefined is the dearest.
  bool is_cheaper_than(const Schedule& other) const {
    return is_cheaper(cost, other.cost) || (std::isnan(other.cost) && !std::isnan(cost));
  }

  Plan plan;
  std::vector<Timing> timings;
  double cost;  // the metric, with its sign changed under `maximize`
  // If it was found in the ground task: its operators, and their makespan on a Timeline.
  std::optional<Path> path = {};
  double estimated_makespan = Timeline::kNever;
};

// It belongs to one worker.
class ScheduleMaker {
 public:
  ScheduleMaker(const Task& temporal, Deadline& deadline)
      : scheduler(temporal, deadline), deadline_(deadline), validator_(temporal, deadline) {}

  // Nothing unless it is a valid plan of the temporal task, and of its source if it is a form.
  std::optional<Schedule> schedule(const Plan& plan);
  // The same for steps that have nominal times already.
  std::optional<Schedule> schedule(TimedPlan plan);
  // When the last of these steps ends. Nothing if one of them cannot be placed.
  std::optional<double> end_of(const Plan& steps);

  Scheduler scheduler;

 private:
  std::optional<Schedule> with_cost(TimedPlan plan, const Verdict& verdict);

  Deadline& deadline_;
  Validator validator_;
  std::optional<Validator> source_;  // of the task that a compiled form stands for
};

}  // namespace sofai
