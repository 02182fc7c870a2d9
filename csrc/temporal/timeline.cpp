#include "temporal/timeline.h"

namespace sofai {
namespace {

using Need = Reads::Read::Need;

// Sums of times are off by less than this.
constexpr double kRounding = 1e-7;

void raise_to(double& time, double floor) { time = std::max(time, floor); }

// Whether the step's own start sets what it needs later.
bool is_set_by_start(const Footprint& step, const Access& later) {
  if (later.kind == Access::kRead && !later.is_at_end) return false;
  return std::any_of(step.accesses.begin(), step.accesses.end(), [&](const Access& access) {
    return access.item == later.item && access.kind >= Access::kAdd && !access.is_at_end;
  });
}

}  // namespace

Timeline::Timeline(const TimedFootprints& footprints) : footprints_(&footprints) {
  if (!footprints.prior_accesses.empty()) free_from_.resize(footprints.items());
  for (const auto& [access, time] : footprints.prior_accesses) occupy(access, time, time);
  for (const bool is_true : footprints.is_true_at_first) last_writes_.push_back({-1, is_true});
}

double Timeline::earliest(const Footprint& step, double duration, double from) const {
  double start = from;
  for (const Access& access : step.accesses) {
    if (access.item >= free_from_.size()) break;
    raise_to(start, free_from_[access.item][access.kind] - (access.is_at_end ? duration : 0));
  }
  for (double tried = -1; tried != start && start != kNever;) {
    tried = start;
    for (const Access& access : step.accesses) {
      if (access.item >= last_writes_.size() || start == kNever) break;
      start = next_chance(step, access, start, duration);
    }
  }
  return start;
}

// `start` itself if the timed literals allow this access then, and else the next start to try.
double Timeline::next_chance(const Footprint& step, const Access& access, double start,
                             double duration) const {
  const bool is_held = access.kind == Access::kHold;
  const double offset = access.is_at_end ? duration : 0;
  const double time = start + offset;
  const double margin = is_held ? 0 : kSeparation;
  const auto suits = [&](const Turn& turn) {
    return access.need == Need::kAny || turn.is_true == (access.need == Need::kTrue);
  };
  const std::vector<Turn>& turns = footprints_->turns[access.item];
  Turn latest = last_writes_[access.item];
  auto next = turns.begin();
  for (; next != turns.end() && next->time <= time - margin + kRounding; ++next) {
    if (next->time > latest.time) latest = *next;
  }
  if (!suits(latest) && !is_set_by_start(step, access)) {
    return next == turns.end() ? kNever : next->time + margin - offset;
  }
  const double until = is_held ? time + duration : time + margin;
  for (; next != turns.end() && next->time < until - kRounding; ++next) {
    if (!is_held || !suits(*next)) return next->time + margin - offset;
  }
  return start;
}

void Timeline::place(const Footprint& step, double start, double duration) {
  if (free_from_.size() < footprints_->items()) free_from_.resize(footprints_->items());
  const double end = start + duration;
  raise_to(makespan_, end);
  for (const Access& access : step.accesses) occupy(access, start, end);
}

inline void Timeline::occupy(const Access& access, double start, double end) {
  Times& free = free_from_[access.item];
  const double time = access.is_at_end ? end : start;
  if (access.kind == Access::kHold) {
    if (access.need != Need::kTrue) raise_to(free[Access::kAdd], end);
    if (access.need != Need::kFalse) raise_to(free[Access::kDelete], end);
    return;
  }
  for (const Access::Kind other : {Access::kRead, Access::kAdd, Access::kDelete}) {
    if (other != access.kind) raise_to(free[other], time + kSeparation);
  }
  if (access.kind == Access::kRead) return;
  raise_to(free[Access::kHold], time);
  if (access.item < last_writes_.size() && time >= last_writes_[access.item].time) {
    last_writes_[access.item] = {time, access.kind == Access::kAdd};
  }
}

}  // namespace sofai
