#include "execution/retiming.h"

namespace sofai {
namespace {

// A network for the rehearsed order, with its earliest times.
struct Fit {
  TemporalNetwork network;
  TemporalNetwork::Solution earliest;
};

Fit fit_with(PlanInTask& plan, Span<Event> order, Span<TemporalNetwork::Length> lengths) {
  TemporalNetwork network = plan.network(order, lengths);
  TemporalNetwork::Solution earliest = network.earliest({});
  return {std::move(network), std::move(earliest)};
}

// A step is drawn out only if it must be, as when a door is held for a robot that is slower now.
Fit fit_in_order(PlanInTask& plan, const Rehearsal& rehearsal) {
  std::vector<TemporalNetwork::Length> fixed = rehearsal.lengths;
  bool can_stretch = false;
  for (TemporalNetwork::Length& length : fixed) {
    can_stretch |= std::exchange(length.longest, length.shortest) > length.shortest;
  }
  Fit fit = fit_with(plan, rehearsal.order, fixed);
  if (fit.earliest.fits() || !can_stretch) return fit;
  Fit stretched = fit_with(plan, rehearsal.order, rehearsal.lengths);
  return stretched.earliest.fits() ? std::move(stretched) : std::move(fit);
}

std::vector<Timing> timings_at(const std::vector<double>& times, const Rehearsal& rehearsal) {
  std::vector<Timing> timings;
  for (std::uint32_t step = 0; step < rehearsal.lengths.size(); ++step) {
    const double start = times[TemporalNetwork::start_of(step)];
    const double span = times[TemporalNetwork::end_of(step)] - start;
    const auto [shortest, longest] = rehearsal.lengths[step];
    const bool is_drawn_out = longest > shortest && span > shortest + kDefaultTolerance / 10;
    timings.push_back({start, is_drawn_out ? without_rounding_error(span) : shortest});
  }
  return timings;
}

// A step that can no longer come before a running step's end or a timed literal may do as well
// after it. `rehearsal` then becomes that of the new order.
Fit best_fit(PlanInTask& plan, Rehearsal& rehearsal) {
  Fit fit = fit_in_order(plan, rehearsal);
  if (fit.earliest.fits() || !fit.earliest.is_settled) return fit;
  const std::vector<Timing> timings = timings_at(fit.earliest.times, rehearsal);
  Rehearsal later = plan.rehearse({timings, rehearsal.is_left_out});
  if (later.faults > rehearsal.faults) return fit;
  Fit other = fit_in_order(plan, later);
  if (!other.earliest.is_settled) return fit;
  if (other.earliest.late_steps.size() >= fit.earliest.late_steps.size()) return fit;
  rehearsal = std::move(later);
  return other;
}

void tidy_starts(const Task& task, std::vector<Timing>& timings) {
  for (Timing& timing : timings) {
    timing.start = std::max(without_rounding_error(timing.start), task.time);
  }
}

std::vector<Timing> nearest_timings(const Task& task, const Fit& fit, const Rehearsal& rehearsal,
                                    Span<Timing> old) {
  const std::vector<double>& earliest = fit.earliest.times;
  double horizon = counts_time(task) ? task.time : Deadline::kNever;
  for (std::uint32_t step = 0; step < old.size() + task.running.size(); ++step) {
    horizon = std::max(horizon, earliest[TemporalNetwork::end_of(step)]);
  }
  const std::vector<double> latest = fit.network.latest(earliest, horizon);
  std::vector<double> floors;
  for (std::uint32_t step = 0; step < old.size(); ++step) {
    floors.push_back(std::min(old[step].start, latest[TemporalNetwork::start_of(step)]));
  }
  std::vector<Timing> timings = timings_at(fit.network.earliest(floors).times, rehearsal);
  tidy_starts(task, timings);
  return timings;
}

// The plan's step that is this running one, or kNone. Of equal steps, that is the nearest in time.
std::size_t find_in_plan(const RunningStep& running, const TimedPlan& plan, const OldTimes& times,
                         double now) {
  std::size_t nearest = kNone;
  const auto distance = [&](std::size_t step) {
    return std::abs(plan.timings[step].start - running.start);
  };
  for (std::size_t step = 0; step < plan.timings.size(); ++step) {
    if (plan.steps.action(step) != running.action || plan.timings[step].start > now) continue;
    const Span<ObjectId> arguments = plan.steps.arguments(step);
    if (!std::equal(arguments.begin(), arguments.end(), running.arguments.begin())) continue;
    if (times.is_left_out[step]) continue;
    if (nearest == kNone || distance(step) < distance(nearest)) nearest = step;
  }
  return nearest;
}

// The steps that were due by now have all started, or else those that are late are still listed.
Rehearsal rehearse_what_is_left(PlanInTask& plan, const TimedPlan& old, Deadline& deadline) {
  const Task& task = plan.task;
  OldTimes late{old.timings, std::vector<bool>(old.timings.size())};
  if (!task.is_under_way() && task.prior_uses.empty()) return plan.rehearse(late);
  late.done_until = task.time;
  for (const RunningStep& running : task.running) {
    deadline.tick(old.timings.size());
    const std::size_t step = find_in_plan(running, old, late, task.time);
    if (step != kNone) late.is_left_out[step] = true;
    late.running_ends.push_back(step == kNone ? running.end() : old.timings[step].end());
  }
  OldTimes on_time{old.timings, {}, late.running_ends};
  for (const Timing& timing : old.timings) on_time.is_left_out.push_back(timing.start <= task.time);
  Rehearsal as_planned = plan.rehearse(on_time);
  if (as_planned.faults == 0 || on_time.is_left_out == late.is_left_out) return as_planned;
  Rehearsal behind = plan.rehearse(late);
  return behind.faults < as_planned.faults ? behind : as_planned;
}

TimedPlan without(const std::vector<bool>& is_left_out, const Plan& steps, Span<Timing> timings) {
  TimedPlan plan;
  for (std::size_t step = 0; step < timings.size(); ++step) {
    if (is_left_out[step]) continue;
    plan.steps.add(steps, step);
    plan.timings.push_back(timings[step]);
  }
  return plan;
}

bool have_same_times(const TimedPlan& one, const TimedPlan& other) {
  const auto is_same = [](Timing a, Timing b) {
    return a.start == b.start && a.duration == b.duration;
  };
  return std::equal(one.timings.begin(), one.timings.end(), other.timings.begin(), is_same);
}

std::optional<Verdict> if_valid(const Verdict& verdict) {
  return verdict.valid ? std::optional(verdict) : std::nullopt;
}

// Whether the links are those of two starts that need each other over all.
bool is_mutual(const TemporalNetwork& network, const TemporalNetwork::Link& link) {
  if (link.gap > 0 || TemporalNetwork::is_end(link.earlier)) return false;
  const auto is_reverse = [&](const TemporalNetwork::Link& other) {
    return other.earlier == link.later && other.later == link.earlier;
  };
  return std::any_of(network.links().begin(), network.links().end(), is_reverse);
}

}  // namespace

Remains remains_of(Validator& validator, const TimedPlan& old, Deadline& deadline) {
  const Task& task = validator.task;
  PlanInTask plan(task, old.steps, deadline);
  Rehearsal rehearsal = rehearse_what_is_left(plan, old, deadline);
  Remains kept{without(rehearsal.is_left_out, old.steps, old.timings), {}};
  kept.verdict =
      if_valid(strictest_verdict(validator, kept.plan.steps, kept.plan.timings, deadline));
  if (kept.verdict && !validator.run.events_to_isolate().empty()) {
    kept.verdict = if_valid(keep_what_applies(validator, kept.plan, deadline));
  }

  const Fit fit = best_fit(plan, rehearsal);
  if (!fit.earliest.fits()) return kept;
  const std::vector<Timing> timings = nearest_timings(task, fit, rehearsal, old.timings);
  Remains moved{without(rehearsal.is_left_out, old.steps, timings), {}, !kept.verdict};
  if (kept.verdict && have_same_times(moved.plan, kept.plan)) return kept;
  TimedPlan spaced = moved.plan;
  moved.verdict = if_valid(keep_what_applies(validator, spaced, deadline));
  if (!moved.verdict) return kept.verdict ? kept : moved;
  moved.plan = std::move(spaced);
  const double sign = task.metric && !task.metric->minimize ? -1 : 1;
  const bool gains =
      !kept.verdict || is_cheaper(sign * moved.verdict->value, sign * kept.verdict->value);
  return gains ? moved : kept;
}

double end_of(const Task& task, const TimedPlan& plan) {
  double end = task.time;
  for (const RunningStep& step : task.running) end = std::max(end, step.end());
  for (const Timing& timing : plan.timings) end = std::max(end, timing.end());
  return end;
}

Forecast forecast(const Task& task, const TimedPlan& old, std::vector<double> running_ends,
                  Deadline& deadline) {
  assert(running_ends.size() == task.running.size());
  const std::size_t count = old.steps.size();
  PlanInTask plan(task, old.steps, deadline);
  Rehearsal rehearsal = plan.rehearse(
      {old.timings, std::vector<bool>(count), std::move(running_ends), /*is_order_right=*/true});
  const Fit fit = best_fit(plan, rehearsal);
  Forecast result{old.timings, {}, {}, {}};
  if (!fit.earliest.is_settled) return result;
  result.timings = timings_at(fit.earliest.times, rehearsal);
  tidy_starts(task, result.timings);

  std::vector<bool> waits(TemporalNetwork::start_of(count + task.running.size())), is_late(count);
  for (const TemporalNetwork::Link& link : fit.network.links()) {
    if (fit.network.is_literal(link.earlier) || fit.network.is_literal(link.later)) continue;
    const bool has_happened =
        !fit.network.is_of_plan(link.earlier) && !TemporalNetwork::is_end(link.earlier);
    if (waits[link.later] || !link.is_between_steps() || has_happened) continue;
    waits[link.later] = !is_mutual(fit.network, link);
  }
  for (const std::uint32_t step : fit.earliest.late_steps) is_late[step] = true;
  for (std::uint32_t step = 0; step < count; ++step) {
    if (is_late[step]) {
      result.late_steps.push_back(step);
    } else if (!waits[TemporalNetwork::start_of(step)]) {
      result.free_steps.push_back(step);
    }
  }
  for (std::uint32_t running = 0; running < task.running.size(); ++running) {
    if (waits[TemporalNetwork::end_of(count + running)]) result.held_steps.push_back(running);
  }
  return result;
}

}  // namespace sofai
