#include "validate/spacing.h"

#include "support/sort.h"

namespace sofai {

Spacing::Spacing(const Validator& validator, const TimedPlan& plan, Deadline& deadline)
    : plan_(plan), deadline_(deadline), is_nominal_(false) {
  for (const Span<Event> events : validator.run.happenings()) {
    happenings_.emplace_back(events.begin(), events.end());
  }
  find_footprints(validator.task);
}

Spacing::Spacing(const Task& task, const TimedPlan& plan, Deadline& deadline, EventSet isolated)
    : plan_(plan), deadline_(deadline), is_nominal_(true), isolated_(std::move(isolated)) {
  std::vector<Event> events;
  for (std::uint32_t index = 0; index < task.timed_literals.size(); ++index) {
    events.push_back({task.timed_literals[index].time, Event::kLiteral, index});
  }
  for (std::uint32_t step = 0; step < plan.steps.size(); ++step) {
    events.push_back({plan.timings[step].start, Event::kStart, step});
    if (!task.actions[plan.steps.action(step)].is_durative) continue;
    events.push_back({plan.timings[step].end(), Event::kEnd, step});
  }
  std::uint32_t number = plan.steps.size();
  for (const RunningStep& step : task.running)
    events.push_back({step.end(), Event::kEnd, number++});
  const auto is_instant = [&](const Event& event) {
    return event.kind == Event::kEnd && !is_fixed(event) && plan.timings[event.index].duration == 0;
  };
  // The end of a step of duration 0 follows its own start.
  const auto key = [&](const Event& event) {
    const bool is_early_end = event.kind == Event::kEnd && !is_instant(event);
    const int group = event.kind == Event::kLiteral ? 0 : is_early_end ? 1 : 2;
    const bool can_wait = !is_isolated({event.time, Event::kStart, event.index});
    return std::tuple(without_rounding_error(event.time), group, can_wait, event.index,
                      event.kind == Event::kEnd);
  };
  sort_within(events, deadline, [&](const Event& a, const Event& b) { return key(a) < key(b); });
  for (const Event& event : events) {
    if (!is_instant(event)) happenings_.emplace_back();
    happenings_.back().push_back(event);
  }
  find_footprints(task);
}

void Spacing::find_footprints(const Task& task) {
  TimedFootprints footprints(task, deadline_);
  Binding binding{};
  for (std::size_t step = 0; step < plan_.steps.size(); ++step) {
    steps_.push_back(footprints.of(plan_.steps.bind(task, step, binding), binding));
  }
  for (const RunningStep& step : task.running) steps_.push_back(footprints.of(step));
  prior_accesses_ = footprints.prior_accesses;
  now_ = task.time;
  for (const TimedLiteral& literal : task.timed_literals) {
    literals_.push_back(footprints.of(literal));
  }
  free_from_.resize(footprints.items() + 1);  // the last stands for whatever is only mentioned
}

// Each sweep settles at least one more step, unless the constraints form a cycle.
std::optional<std::vector<Timing>> Spacing::timings(Starts starts, Apart apart) {
  counts_mentions_ = is_nominal_ && apart == Apart::kAll;
  delays_.clear();
  for (const Timing& timing : plan_.timings) {
    delays_.push_back(starts == Starts::kEarliest ? -timing.start : 0);
  }
  Sweep result = Sweep::kUnsettled;
  for (std::size_t count = 0; count <= steps_.size() && result == Sweep::kUnsettled; ++count) {
    result = sweep(apart);
  }
  if (result != Sweep::kSettled) return std::nullopt;
  std::vector<Timing> timings = plan_.timings;
  for (std::size_t step = 0; step < timings.size(); ++step) {
    timings[step].start = without_rounding_error(timings[step].start + delays_[step]);
  }
  return timings;
}

// Delaying the end of a step also delays its start, which the sweep has passed.
Spacing::Sweep Spacing::sweep(Apart apart) {
  deadline_.tick(free_from_.size());
  free_from_.assign(free_from_.size(), {});
  Sweep result = Sweep::kSettled;
  for (const auto& [access, time] : prior_accesses_) occupy(access, time);
  double not_before = now_;
  for (const Happening& happening : happenings_) {
    const double delay = least_delay(happening, not_before);
    for (const Event& event : happening) {
      occupy(event, event.time + delay);
      if (delay <= (is_fixed(event) ? 0 : delays_[event.index]) + kTimeResolution) continue;
      if (is_fixed(event)) return Sweep::kMissedLiteral;
      if (event.kind == Event::kEnd) result = Sweep::kUnsettled;
      delays_[event.index] = delay;
    }
    if (is_nominal_) continue;
    not_before = happening.back().time + delay + (apart == Apart::kAll ? kSeparation : 0);
  }
  return result;
}

double Spacing::least_delay(const Happening& happening, double not_before) const {
  double delay = not_before - happening.front().time;
  for (const Event& event : happening) {
    delay = std::max(delay, is_fixed(event) ? 0 : delays_[event.index]);
    each_access(event, [&](const Access& access) {
      if (access.kind == Access::kHold && event.kind == Event::kEnd) return;
      delay = std::max(delay, free_from_[access.item][access.kind] - event.time);
    });
  }
  return delay;
}

void Spacing::occupy(const Event& event, double time) {
  each_access(event, [&](const Access& access) {
    if (access.kind != Access::kHold || event.kind == Event::kEnd) occupy(access, time);
  });
}

void Spacing::occupy(const Access& access, double time) {
  const auto make_wait = [&](Access::Kind other, double until) {
    free_from_[access.item][other] = std::max(free_from_[access.item][other], until);
  };
  if (access.kind == Access::kHold) {
    if (access.need != Reads::Read::Need::kTrue) make_wait(Access::kAdd, time);
    if (access.need != Reads::Read::Need::kFalse) make_wait(Access::kDelete, time);
    return;
  }
  for (const Access::Kind other : {Access::kRead, Access::kAdd, Access::kDelete}) {
    if (other != access.kind) make_wait(other, time + kSeparation);
  }
  if (access.kind != Access::kRead) make_wait(Access::kHold, time);
}

// What is needed over all needs no separation. Where no happening overtakes another, the order
// keeps it true. Otherwise the start waits for it, and the end releases it.
template <class Visit>
void Spacing::each_access(const Event& event, Visit visit) const {
  const Footprint& footprint = (event.kind == Event::kLiteral ? literals_ : steps_)[event.index];
  deadline_.tick(2 + footprint.accesses.size());
  for (const Access& access : footprint.accesses) {
    const bool is_its_moment = access.is_at_end == (event.kind == Event::kEnd);
    if (access.kind == Access::kHold ? is_nominal_ : is_its_moment) visit(access);
  }
  if (!counts_mentions_) return;
  const Item mentioned = free_from_.size() - 1;
  visit(Access{mentioned, Access::kAdd, false, Reads::Read::Need::kAny});
  if (footprint.mentions_more || is_isolated(event)) {
    visit(Access{mentioned, Access::kRead, false, Reads::Read::Need::kAny});
  }
}

}  // namespace sofai
