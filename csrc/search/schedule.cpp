#include "search/schedule.h"

namespace sofai {

std::optional<Schedule> ScheduleMaker::schedule(const Plan& plan) {
  std::vector<Timing> timings = scheduler.schedule(plan);
  if (timings.size() < plan.size()) return std::nullopt;
  const Verdict verdict = validator_.check(plan, timings, deadline_);
  if (!verdict.valid) return std::nullopt;
  const std::optional<Metric>& metric = validator_.task.metric;
  const double cost = metric && !metric->minimize ? -verdict.value : verdict.value;
  return Schedule{plan, std::move(timings), cost};
}

std::optional<double> ScheduleMaker::end_of(const Plan& steps) {
  const std::vector<Timing> timings = scheduler.schedule(steps);
  if (timings.size() < steps.size()) return std::nullopt;
  double end = 0;
  for (const Timing& timing : timings) end = std::max(end, timing.end());
  return end;
}

}  // namespace sofai
