#include "search/timed_context.h"

namespace sofai {
namespace {

bool is_makespan(const std::optional<Metric>& metric) {
  return !metric || (metric->minimize && metric->expression.kind == Expression::kTotalTime);
}

}  // namespace

TimedContext::TimedContext(const Task& temporal, SearchContext& context,
                           std::function<void(Plan)> announce)
    : temporal(temporal),
      search(context),
      has_timed_literals(!temporal.timed_literals.empty()),
      counts_time(sofai::counts_time(temporal)),
      minimizes_makespan(is_makespan(temporal.metric)),
      announce_(std::move(announce)),
      scheduler_(temporal, context.resources.deadline),
      validator_(temporal, context.resources.deadline),
      memory_(context.resources),
      operators_(context.task.operator_count()) {}

void TimedContext::offer(const Path& path) {
  const bool is_estimate_exact = minimizes_makespan && !scheduler_.has_varying_durations();
  if (has_plan_ && is_estimate_exact && !is_cheaper(makespan_of(path), best_makespan_)) return;
  Plan plan = search.task.plan_of(path);
  const std::vector<Timing> timings = scheduler_.schedule(plan);
  if (timings.size() < plan.size()) return;
  const Verdict verdict = validator_.check(plan, timings, search.resources.deadline);
  if (!verdict.valid) return;
  const double cost =
      temporal.metric && !temporal.metric->minimize ? -verdict.value : verdict.value;
  const bool gains_a_value = std::isnan(best_cost_) && !std::isnan(cost);
  if (has_plan_ && !is_cheaper(cost, best_cost_) && !gains_a_value) return;
  for (std::size_t step = 0; step < path.size(); ++step) {
    describe(path[step]).duration = timings[step].duration;
  }
  has_plan_ = true;
  best_path_ = path;
  best_cost_ = cost;
  best_makespan_ = makespan_of(path);
  announce_(std::move(plan));
}

double TimedContext::earliest(const Timeline& timeline, OperatorId op, double from) {
  const TimedOperator& step = describe(op);
  search.resources.deadline.tick(4 + step.footprint.accesses.size());
  return timeline.earliest(step.footprint, step.duration, from);
}

bool TimedContext::place(Timeline& timeline, OperatorId op) {
  const double start = earliest(timeline, op);
  if (start == Timeline::kNever) return false;
  const TimedOperator& step = describe(op);
  search.resources.deadline.tick(2 * step.footprint.accesses.size());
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
  const Span<std::uint32_t> step = search.task.steps[op];
  Binding binding{};
  std::copy(step.begin() + 1, step.end(), binding.begin());
  Footprint footprint = scheduler_.footprints.of(temporal.actions[step[0]], binding);
  const double duration = scheduler_.first_duration(step[0], binding);
  bytes_ += sizeof(TimedOperator) + footprint.accesses.capacity() * sizeof(Access);
  memory_.grow_to(bytes_);
  operators_[op] = std::make_unique<TimedOperator>(
      TimedOperator{std::move(footprint), duration > 0 ? duration : 0});
  return *operators_[op];
}

}  // namespace sofai
