#include "search/timed_context.h"

namespace sofai {
namespace {

bool is_makespan(const std::optional<Metric>& metric) {
  return !metric || (metric->minimize && metric->expression.kind == Expression::kTotalTime);
}

}  // namespace

TimedContext::TimedContext(const Task& temporal, Scratch& scratch)
    : temporal(temporal),
      search(scratch),
      has_timed_literals(!temporal.timed_literals.empty()),
      counts_time(sofai::counts_time(temporal)),
      minimizes_makespan(is_makespan(temporal.metric)),
      maker_(temporal, scratch.deadline),
      scheduler_(maker_.scheduler),
      operators_(scratch.task.operator_count()) {}

std::optional<Schedule> TimedContext::schedule_if_promising(const Path& path,
                                                            const Schedule* best) {
  const bool is_estimate_exact = minimizes_makespan && !scheduler_.has_varying_durations();
  if (best && is_estimate_exact && !is_cheaper(makespan_of(path), best->estimated_makespan)) {
    return std::nullopt;
  }
  std::optional<Schedule> schedule = maker_.schedule(search.task.plan_of(path));
  if (!schedule) return std::nullopt;
  schedule->path = path;
  if (is_estimate_exact) schedule->estimated_makespan = makespan_of(path);
  return schedule;
}

void TimedContext::learn_durations(const Schedule& schedule) {
  const Path& path = *schedule.path;
  for (std::size_t step = 0; step < path.size(); ++step) {
    describe(path[step]).duration = schedule.timings[step].duration;
  }
}

double TimedContext::earliest(const Timeline& timeline, OperatorId op, double from) {
  const TimedOperator& step = describe(op);
  search.deadline.tick(4 + step.footprint.accesses.size());
  return timeline.earliest(step.footprint, step.duration, from);
}

bool TimedContext::place(Timeline& timeline, OperatorId op) {
  const double start = earliest(timeline, op);
  if (start == Timeline::kNever) return false;
  const TimedOperator& step = describe(op);
  search.deadline.tick(2 * step.footprint.accesses.size());
  timeline.place(step.footprint, start, step.duration);
  return true;
}

double TimedContext::makespan_of(const Path& path) {
  Timeline timeline = empty_timeline();
  for (const OperatorId op : path) {
    if (!place(timeline, op)) return Timeline::kNever;
  }
  return timeline.makespan();
}

TimedContext::TimedOperator& TimedContext::describe(OperatorId op) {
  if (operators_[op]) return *operators_[op];
  const StepRow step = search.task.steps[op];
  Binding binding{};
  std::copy(step.begin() + 1, step.end(), binding.begin());
  Footprint footprint = scheduler_.footprints.of(temporal.actions[action_in(step)], binding);
  const double duration = scheduler_.first_duration(action_in(step), binding);
  operators_[op] = std::make_unique<TimedOperator>(
      TimedOperator{std::move(footprint), duration > 0 ? duration : 0});
  return *operators_[op];
}

}  // namespace sofai
