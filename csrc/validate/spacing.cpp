#include "validate/spacing.h"

namespace sofai {

Spacing::Spacing(const Validator& validator, const TimedPlan& plan, Deadline& deadline)
    : plan_(plan), deadline_(deadline) {
  const Task& task = validator.task;
  for (const Span<Event> events : validator.run.happenings()) {
    happenings_.emplace_back(events.begin(), events.end());
  }
  TimedFootprints footprints(task, deadline);
  Binding binding{};
  for (std::size_t step = 0; step < plan.steps.size(); ++step) {
    steps_.push_back(footprints.of(plan.steps.bind(task, step, binding), binding));
  }
  for (const TimedLiteral& literal : task.timed_literals) {
    literals_.push_back(footprints.of(literal));
  }
  free_from_.resize(footprints.items());
}

// Each sweep settles at least one more step, unless the constraints form a cycle.
std::optional<std::vector<Timing>> Spacing::timings(Starts starts, Apart apart) {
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
  double not_before = 0;
  for (const Happening& happening : happenings_) {
    const double delay = least_delay(happening, not_before);
    for (const Event& event : happening) {
      const bool is_literal = event.kind == Event::kLiteral;
      occupy(event, event.time + delay);
      if (delay <= (is_literal ? 0 : delays_[event.index]) + kTimeResolution) continue;
      if (is_literal) return Sweep::kMissedLiteral;
      if (event.kind == Event::kEnd) result = Sweep::kUnsettled;
      delays_[event.index] = delay;
    }
    not_before = happening.back().time + delay + (apart == Apart::kAll ? kSeparation : 0);
  }
  return result;
}

double Spacing::least_delay(const Happening& happening, double not_before) const {
  double delay = not_before - happening.front().time;
  for (const Event& event : happening) {
    delay = std::max(delay, event.kind == Event::kLiteral ? 0 : delays_[event.index]);
    each_access(event, [&](const Access& access) {
      delay = std::max(delay, free_from_[access.item][access.kind] - event.time);
    });
  }
  return delay;
}

void Spacing::occupy(const Event& event, double time) {
  each_access(event, [&](const Access& access) {
    for (const Access::Kind other : {Access::kRead, Access::kAdd, Access::kDelete}) {
      if (other != access.kind) free_from_[access.item][other] = time + kSeparation;
    }
  });
}

// What is needed over all is left out. It needs no separation, and the order keeps it true.
template <class Visit>
void Spacing::each_access(const Event& event, Visit visit) const {
  const Footprint& footprint = (event.kind == Event::kLiteral ? literals_ : steps_)[event.index];
  deadline_.tick(2 + footprint.accesses.size());
  for (const Access& access : footprint.accesses) {
    const bool is_its_moment = access.is_at_end == (event.kind == Event::kEnd);
    if (is_its_moment && access.kind != Access::kHold) visit(access);
  }
}

}  // namespace sofai
