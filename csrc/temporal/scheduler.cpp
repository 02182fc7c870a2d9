#include "temporal/scheduler.h"

namespace sofai {
namespace {

bool end_interferes_with_start(const Footprint& step) {
  std::array<bool, Access::kKinds> at_start{};
  for (std::size_t index = 0; index < step.accesses.size(); ++index) {
    const Access& access = step.accesses[index];
    if (index > 0 && step.accesses[index - 1].item != access.item) at_start = {};
    if (access.kind == Access::kHold) continue;
    if (!access.is_at_end) {
      at_start[access.kind] = true;
    } else if (std::count(at_start.begin(), at_start.end(), true) > at_start[access.kind]) {
      return true;
    }
  }
  return false;
}

}  // namespace

Scheduler::Scheduler(const Task& task, Deadline& deadline)
    : footprints(task, deadline), task_(task), deadline_(deadline), durations_(task, deadline) {}

std::vector<Timing> Scheduler::schedule(const Plan& plan) {
  Binding binding{};
  std::vector<Footprint> steps;
  bool keeps_all_apart = false;
  for (std::size_t index = 0; index < plan.size(); ++index) {
    steps.push_back(footprints.of(plan.bind(task_, index, binding), binding));
    keeps_all_apart |= steps.back().mentions_more;
  }
  const std::vector<double> durations = durations_.of(plan);
  taken_times_.clear();
  Timeline timeline(footprints);
  std::vector<Timing> timings;
  for (std::size_t index = 0; index < plan.size(); ++index) {
    deadline_.tick(16 + 2 * steps[index].accesses.size());
    double duration = durations[index];
    if (duration < kShortestApart && end_interferes_with_start(steps[index]))
      duration = drawn_out(duration);
    if (!(duration >= 0)) break;
    const double start = free_start(timeline, steps[index], duration);
    if (start == Timeline::kNever) break;
    timeline.place(steps[index], start, duration);
    timings.push_back({start, duration});
    if (keeps_all_apart) taken_times_.insert({start, start + duration});
  }
  return timings;
}

// The earliest start on the grid.
double Scheduler::free_start(const Timeline& timeline, const Footprint& step,
                             double duration) const {
  double start = 0;
  while (true) {
    deadline_.tick(8);
    const double earliest = timeline.earliest(step, duration, start);
    if (earliest == Timeline::kNever) return earliest;
    if (up_to_grid(earliest) > start) {
      start = up_to_grid(earliest);
    } else if (is_taken(start) || is_taken(start + duration)) {
      start = up_to_grid(start + kSeparation);
    } else {
      return start;
    }
  }
}

bool Scheduler::is_taken(double time) const {
  constexpr double kSlip = 1e-7;
  const double margin = kSeparation - kSlip;
  const auto next = taken_times_.lower_bound(time - margin);
  return next != taken_times_.end() && *next < time + margin;
}

}  // namespace sofai
