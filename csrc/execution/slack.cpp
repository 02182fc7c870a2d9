#include "execution/slack.h"

#include "execution/rehearsal.h"
#include "support/sort.h"

namespace sofai {
namespace {

using Point = TemporalNetwork::Point;

// Leaving out the links that follow from others takes memory in the square of the points. With more
// than this many, they stay.
constexpr std::size_t kMostPointsReduced = 20'000;

// By point: the points of other steps that it waits for, as a transitive reduction.
std::vector<std::vector<Point>> direct_waits(const TemporalNetwork& network, Span<Event> order,
                                             std::size_t step_count, Deadline& deadline) {
  const std::size_t count = TemporalNetwork::start_of(step_count);
  std::vector<Point> points;
  std::vector<std::size_t> places(count);
  std::vector<bool> has_own_end(step_count);
  for (const Event& event : order) {
    if (event.kind == Event::kEnd) has_own_end[event.index] = true;
  }
  const auto add = [&](Point point) {
    places[point] = points.size();
    points.push_back(point);
  };
  for (const Event& event : order) {
    if (event.kind == Event::kLiteral) continue;
    if (event.kind == Event::kStart) add(TemporalNetwork::start_of(event.index));
    if (event.kind == Event::kEnd || !has_own_end[event.index])
      add(TemporalNetwork::end_of(event.index));
  }
  std::vector<std::vector<Point>> waits(count);
  for (const TemporalNetwork::Link& link : network.links()) {
    if (network.is_literal(link.earlier) || network.is_literal(link.later)) continue;
    if (!network.is_of_plan(link.earlier) && !TemporalNetwork::is_end(link.earlier)) continue;
    if (link.is_between_steps()) waits[link.later].push_back(link.earlier);
  }
  if (count > kMostPointsReduced) return waits;

  const std::size_t words = count / 64 + 1;
  std::vector<std::uint64_t> ancestors(count * words);
  for (const Point point : points) {
    std::uint64_t* const own = &ancestors[point * words];
    const auto follow = [&](Point earlier) {
      deadline.tick(words / 2);
      for (std::size_t word = 0; word < words; ++word)
        own[word] |= ancestors[earlier * words + word];
      own[earlier / 64] |= std::uint64_t{1} << earlier % 64;
    };
    if (TemporalNetwork::is_end(point)) follow(point - 1);
    std::vector<Point> all = std::exchange(waits[point], {});
    std::sort(all.begin(), all.end(), [&](Point a, Point b) { return places[a] > places[b]; });
    for (const Point earlier : all) {
      if (own[earlier / 64] >> earlier % 64 & 1) continue;
      follow(earlier);
      waits[point].push_back(earlier);
    }
  }
  return waits;
}

}  // namespace

std::vector<ScheduledStep> schedule_of(const Task& task, const TimedPlan& plan,
                                       Deadline& deadline) {
  const std::uint32_t count = plan.steps.size();
  std::vector<Timing> timings = plan.timings;
  for (std::uint32_t step = timings.size(); step < count; ++step)
    timings.push_back({1.0 * step, 1});
  std::vector<TemporalNetwork::Length> lengths;
  for (const Timing& timing : timings) lengths.push_back({timing.duration, timing.duration});
  PlanInTask placed(task, plan.steps, deadline);
  const std::vector<Event> order = placed.events({timings, std::vector<bool>(count)});
  const TemporalNetwork network = placed.network(order, lengths);

  std::vector<double> times = network.earliest({}).times;
  double horizon = task.time;
  for (const RunningStep& step : task.running) horizon = std::max(horizon, step.end());
  for (std::uint32_t step = 0; step < count; ++step) {
    if (!task.is_temporal) timings[step].start = times[TemporalNetwork::start_of(step)];
    times[TemporalNetwork::start_of(step)] = timings[step].start;
    times[TemporalNetwork::end_of(step)] = timings[step].end();
    horizon = std::max(horizon, timings[step].end());
  }
  const std::vector<double> latest = network.latest(times, horizon);
  const auto waits = direct_waits(network, order, count + task.running.size(), deadline);

  std::vector<ScheduledStep> schedule;
  for (std::uint32_t step = 0; step < count; ++step) {
    const double slack = latest[TemporalNetwork::start_of(step)] - timings[step].start;
    ScheduledStep& entry = schedule.emplace_back(
        ScheduledStep{timings[step], without_rounding_error(std::max(slack, 0.0))});
    for (const Point point : waits[TemporalNetwork::start_of(step)]) {
      (TemporalNetwork::is_end(point) ? entry.after_ends : entry.after_starts)
          .push_back(TemporalNetwork::step_of(point));
    }
    for (const Point point : waits[TemporalNetwork::end_of(step)]) {
      entry.outlasts.push_back(TemporalNetwork::step_of(point));
    }
    for (auto* steps : {&entry.after_ends, &entry.after_starts, &entry.outlasts}) {
      sort_unique(*steps, deadline);
    }
  }
  return schedule;
}

}  // namespace sofai
