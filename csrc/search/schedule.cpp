#include "search/schedule.h"

#include "execution/forms.h"

namespace sofai {

std::optional<Schedule> ScheduleMaker::schedule(const Plan& plan) {
  std::vector<Timing> timings = scheduler.schedule(plan);
  if (timings.size() < plan.size()) return std::nullopt;
  const Verdict verdict = validator_.check(plan, timings, deadline_);
  if (!verdict.valid) return std::nullopt;
  return with_cost({plan, std::move(timings)}, verdict);
}

std::optional<Schedule> ScheduleMaker::schedule(TimedPlan plan) {
  const std::optional<Verdict> verdict = space_out(validator_, plan, deadline_);
  if (!verdict) return std::nullopt;
  return with_cost(std::move(plan), *verdict);
}

std::optional<Schedule> ScheduleMaker::with_cost(TimedPlan plan, const Verdict& verdict) {
  if (const auto& compilation = validator_.task.compilation) {
    const Task& task = *compilation->source;
    if (!source_) source_.emplace(task, deadline_);
    const TimedPlan own = in_time_of(task, plan.steps, plan.timings);
    if (!source_->check(own.steps, own.timings, deadline_).valid) return std::nullopt;
  }
  const std::optional<Metric>& metric = validator_.task.metric;
  const double cost = metric && !metric->minimize ? -verdict.value : verdict.value;
  return Schedule{std::move(plan.steps), std::move(plan.timings), cost};
}

std::optional<double> ScheduleMaker::end_of(const Plan& steps) {
  const std::vector<Timing> timings = scheduler.schedule(steps);
  if (timings.size() < steps.size()) return std::nullopt;
  double end = 0;
  for (const Timing& timing : timings) end = std::max(end, timing.end());
  return end;
}

}  // namespace sofai
