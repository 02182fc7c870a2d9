#include "overlap/finishing.h"

#include "overlap/stretching.h"

namespace sofai::overlap {
namespace {

// Replays the moves from `first` on. It leaves out those that fail, and takes each duration anew if
// `shortens`. True if the goal is still reached.
bool replay(SnapPlan& plan, const std::vector<SnapMove>& moves, std::size_t first, bool shortens) {
  bool is_pushed = false;
  for (std::size_t index = first; index < moves.size(); ++index) {
    SnapMove move = moves[index];
    if (shortens) move.duration = 0;
    is_pushed = push_with_stretching(plan, move);
  }
  return is_pushed;
}

}  // namespace

void drop_needless_steps(SnapPlan& plan, double work, Deadline& deadline) {
  const double end = deadline.ticks() + work;
  std::vector<SnapMove> best = plan.moves();
  double best_cost = plan.cost(plan.makespan());
  const auto try_from = [&](std::size_t kept, std::size_t resumed, bool shortens) {
    plan.assign({best.data(), kept});
    if (!replay(plan, best, resumed, shortens)) return false;
    const double cost = plan.cost(plan.makespan());
    if (is_cheaper(best_cost, cost)) return false;
    best = plan.moves();
    best_cost = cost;
    return true;
  };
  for (std::size_t index = 0; index + 1 < best.size() && deadline.ticks() < end;) {
    if (best[index].kind == SnapMove::kEnd || !try_from(index, index + 1, /*shortens=*/false))
      ++index;
  }
  if (plan.model.has_stretchable_steps) try_from(0, 0, /*shortens=*/true);
  plan.assign(best);
}

// In the earliest solution, a step whose end must wait starts early and is long. It is shortened by
// a later start, as far as that does not delay the whole.
std::vector<ScheduledStep> schedule_of(SnapPlan& plan) {
  TemporalNetwork& network = plan.ordering.network;
  const TemporalNetwork::Mark before = network.mark();
  const TimePoint makespan = TimePoint::at(plan.makespan());
  for (const PlacedStep& step : plan.steps()) network.require(step.end, makespan, 0);
  const auto length_of = [&](const PlacedStep& step) {
    return plan.time(step.end) - plan.time(step.start);
  };
  const auto limit = [&](const PlacedStep& step, double length) {
    const TemporalNetwork::Mark mark = network.mark();
    const bool fits = network.require(step.end, step.start, -length);
    if (!fits) network.undo(mark);
    return fits;
  };
  for (const PlacedStep& step : plan.steps()) {
    double too_short = step.duration.actual;
    if (limit(step, too_short)) continue;
    while (length_of(step) - too_short > 1.5 * kTimeGrid) {
      const double middle = (too_short + length_of(step)) / 2;
      if (!limit(step, middle)) too_short = middle;
    }
    limit(step, length_of(step) - kTimeGrid);
    limit(step, length_of(step));
  }
  std::vector<ScheduledStep> steps;
  for (const PlacedStep& step : plan.steps()) {
    const double extra = plan.time({step.end.node, 0}) - plan.time(step.start);
    const double duration = step.duration.actual + without_rounding_error(extra);
    steps.push_back({step.id, plan.time(step.start), on_grid_if_near(duration)});
  }
  network.undo(before);
  return steps;
}

}  // namespace sofai::overlap
