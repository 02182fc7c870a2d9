#include "validate/timed_run.h"

#include <tuple>

#include "support/sort.h"

namespace sofai {
namespace {

Moment moment_of(const Event& event) {
  return event.kind == Event::kEnd ? Moment::kEnd : Moment::kStart;
}

bool is_same(const Event& one, const Event& other) {
  return one.kind == other.kind && one.index == other.index;
}

bool interfere(const Touch& one, const Touch& other) {
  if (is_same(one.event, other.event)) return false;
  return one.kind != other.kind || one.kind == Touch::kAssign;
}

// Whether an effect at the end has conditions of an earlier moment.
bool needs_promise(const Effect& effect) {
  const auto is_earlier = [&](const Condition& each) { return each.moment < effect.moment; };
  return std::any_of(effect.conditions.begin(), effect.conditions.end(), is_earlier);
}

template <class T>
void extend(std::vector<T>& items, const std::vector<T>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

}  // namespace

std::optional<TimedFault> TimedRun::execute(const Plan& plan, Span<Timing> timings,
                                            Tolerance tolerance, Deadline& deadline) {
  plan_ = &plan;
  timings_ = timings;
  tolerance_ = tolerance;
  deadline_ = &deadline;
  reads_.emplace(task_, deadline, /*skips_settled=*/false);
  invariants_.reset(deadline);
  promises_.clear();
  promise_count_ = 0;
  events_to_isolate_.clear();
  world_.set_deadline(deadline);
  world_.reset();
  list_events();
  for (std::size_t first = 0; first < events_.size();) {
    const Span<Event> events = happening_at(first);
    if (auto fault = happen(events)) return fault;
    if (auto fault = check_invariants(events)) return fault;
    first += events.size();
  }
  return std::nullopt;
}

std::vector<Span<Event>> TimedRun::happenings() const {
  std::vector<Span<Event>> all;
  for (std::size_t first = 0; first < events_.size(); first += all.back().size()) {
    all.push_back(happening_at(first));
  }
  return all;
}

void TimedRun::list_events() {
  events_.clear();
  double makespan = 0;
  for (std::uint32_t step = 0; step < timings_.size(); ++step) {
    events_.push_back({timings_[step].start, Event::kStart, step});
    if (task_.actions[plan_->action(step)].is_durative) {
      events_.push_back({timings_[step].end(), Event::kEnd, step});
    }
    makespan = std::max(makespan, events_.back().time);
  }
  for (std::uint32_t index = 0; index < task_.timed_literals.size(); ++index) {
    events_.push_back({task_.timed_literals[index].time, Event::kLiteral, index});
  }
  const auto key = [&](const Event& event) {
    const bool follows_its_start =
        event.kind == Event::kEnd && timings_[event.index].start == event.time;
    return std::tuple(event.time, follows_its_start, event.kind, event.index);
  };
  sort_within(events_, *deadline_, [&](const Event& a, const Event& b) { return key(a) < key(b); });
  world_.makespan = without_rounding_error(makespan);
}

Span<Event> TimedRun::happening_at(std::size_t first) const {
  const double time = events_[first].time;
  std::size_t last = first + 1;
  while (last < events_.size() && tolerance_.is_simultaneous(time, events_[last].time)) ++last;
  return {&events_[first], last - first};
}

std::optional<TimedFault> TimedRun::happen(Span<Event> events) {
  for (const Event& event : events) {
    if (event.kind == Event::kLiteral) continue;
    if (auto fault = check_conditions(event.index, moment_of(event), event.time)) return fault;
  }
  is_crowded_ = events.size() > 1;
  touches_.clear();
  world_.begin(joint_change_);
  for (const Event& event : events) {
    collect(event);
    if (!world_.resolve(change_)) {
      return TimedFault{TimedFault::kEffect, event.index, moment_of(event), event.time};
    }
    if (is_crowded_) note_touches(event);
  }
  if (is_crowded_) {
    if (auto fault = find_interference()) return fault;
    if (!world_.resolve(joint_change_)) return overflow();
    find_events_to_isolate(events);
  }
  const Change& change = is_crowded_ ? joint_change_ : change_;
  if (observer) observer(change);
  invariants_.note(change);
  world_.commit(change);
  // The length of a sequential plan is the number of commits, and each step counts.
  for (std::size_t count = 1; count < events.size() && !task_.is_temporal; ++count) {
    world_.commit({});
  }
  return std::nullopt;
}

// Increases that do not interfere can still overflow together.
TimedFault TimedRun::overflow() {
  const auto is_on_fluent = [&](const Touch& each) {
    return each.atom == joint_change_.faulty_fluent;
  };
  const Event& event = std::find_if(touches_.begin(), touches_.end(), is_on_fluent)->event;
  change_ = joint_change_;
  return {TimedFault::kEffect, event.index, moment_of(event), event.time};
}

std::optional<TimedFault> TimedRun::check_conditions(std::uint32_t step, Moment moment,
                                                     double time) {
  const Action& action = bind(step);
  deadline_->tick(4 + action.precondition.size());
  for (const Condition& condition : action.precondition) {
    if (condition.moment != moment) continue;
    if (is_duration_constraint(condition)) {
      if (!meets(condition)) return TimedFault{TimedFault::kDuration, step, moment, time};
    } else if (!world_.holds(condition, binding_)) {
      return TimedFault{TimedFault::kCondition, step, moment, time};
    }
  }
  return std::nullopt;
}

bool TimedRun::meets(const Condition& constraint) {
  if (world_.holds(constraint, binding_)) return true;
  const bool allows_bound = constraint.relation != Condition::kLess &&
                            constraint.relation != Condition::kGreater && !constraint.negated;
  const double bound = world_.value(constraint.sides[1], binding_);
  return allows_bound && std::abs(world_.duration - bound) < tolerance_.size;
}

// Sets `change_` to what the event does.
void TimedRun::collect(const Event& event) {
  world_.begin(change_);
  reads_->clear();
  if (event.kind == Event::kLiteral) {
    world_.collect(task_.timed_literals[event.index].effect, binding_, change_);
    return;
  }
  for (const Effect& effect : timed_effects(bind(event.index))) {
    if (!needs_promise(effect)) {
      if (effect.moment == moment_of(event)) collect(effect, event);
    } else if (event.kind == Event::kStart) {
      make_promises(effect, event.index);
    }
  }
  if (event.kind == Event::kEnd && !promises_.empty()) keep_promises(event);
}

void TimedRun::collect(const Effect& effect, const Event& event) {
  const auto holds = [&](const Condition& part) { return world_.holds(part, binding_); };
  scan(task_, *deadline_, effect.variables, effect.conditions, binding_, holds, [&] {
    world_.collect(effect, binding_, change_);
    if (is_crowded_) note_reads(effect, event);
    return false;
  });
}

void TimedRun::make_promises(const Effect& effect, std::uint32_t step) {
  const auto holds_so_far = [&](const Condition& part) {
    return part.moment != Moment::kStart || world_.holds(part, binding_);
  };
  scan(task_, *deadline_, effect.variables, effect.conditions, binding_, holds_so_far, [&] {
    if (++promise_count_ > kMaxAtomsAtOnce) {
      throw std::length_error("the running steps are over the limit of " +
                              counted(kMaxAtomsAtOnce, "effect"));
    }
    Promise& promise = promises_[step].emplace_back(Promise{&effect, {}});
    for (const Variable& each : effect.variables) promise.objects.push_back(binding_[each.slot]);
    for (const Condition& part : effect.conditions) {
      if (is_crowded_ && part.moment == Moment::kStart) reads_->add(part, binding_);
    }
    return false;
  });
}

void TimedRun::keep_promises(const Event& end) {
  const auto due = promises_.find(end.index);
  if (due == promises_.end()) return;
  for (const Promise& promise : due->second) {
    if (promise.is_broken) continue;
    bind(end.index, promise);
    if (!holds_at(Moment::kEnd, promise.effect->conditions)) continue;
    world_.collect(*promise.effect, binding_, change_);
    if (is_crowded_) note_reads(*promise.effect, end);
  }
  promise_count_ -= due->second.size();
  promises_.erase(due);
}

// What an effect that happens reads. Conditions of its own that lie in the past are left out.
void TimedRun::note_reads(const Effect& effect, const Event& event) {
  for (const Condition& part : effect.conditions) {
    if (part.moment == effect.moment) reads_->add(part, binding_);
  }
  for (const Update& update : effect.updates) reads_->add(update.amount, binding_);
  const auto holds = [&](const Condition& part) { return world_.holds(part, binding_); };
  for (const Effect& inner : effect.nested) {
    scan(task_, *deadline_, inner.variables, inner.conditions, binding_, holds, [&] {
      note_reads(inner, event);
      return false;
    });
  }
}

// Lists what the event reads and changes, and adds its change to the happening's.
void TimedRun::note_touches(const Event& event) {
  if (event.kind != Event::kLiteral) {
    for (const Condition& condition : bind(event.index).precondition) {
      if (condition.moment == moment_of(event)) reads_->add(condition, binding_);
    }
  }
  for (const Reads::Read& read : reads_->found)
    touches_.push_back({read.atom, event, Touch::kRead});
  for (const Atom atom : change_.adds) touches_.push_back({atom, event, Touch::kAdd});
  for (const Atom atom : change_.deletes) touches_.push_back({atom, event, Touch::kDelete});
  for (const Change::Assignment& each : change_.assignments) {
    touches_.push_back(
        {each.fluent, event, is_additive(each.kind) ? Touch::kIncrease : Touch::kAssign});
  }
  extend(joint_change_.adds, change_.adds);
  extend(joint_change_.deletes, change_.deletes);
  extend(joint_change_.assignments, change_.assignments);
}

// With the touches of one atom in the order of their events, each need only be compared with the
// first of each kind. Timed literals come first, so that a step which meets one is at fault.
std::optional<TimedFault> TimedRun::find_interference() {
  const auto key = [](const Touch& touch) {
    return std::tuple(touch.atom, touch.event.kind != Event::kLiteral, touch.event.index,
                      touch.event.kind, touch.kind);
  };
  sort_within(touches_, *deadline_,
              [&](const Touch& a, const Touch& b) { return key(a) < key(b); });
  std::array<const Touch*, Touch::kKinds> firsts{};
  for (std::size_t index = 0; index < touches_.size(); ++index) {
    const Touch& touch = touches_[index];
    if (index > 0 && touches_[index - 1].atom != touch.atom) firsts = {};
    for (const Touch* earlier : firsts) {
      if (!earlier || !interfere(touch, *earlier)) continue;
      const Event& event = touch.event;
      const std::uint32_t step = event.kind == Event::kLiteral ? kNone : event.index;
      return TimedFault{
          TimedFault::kInterference, step, moment_of(event), event.time, touch, *earlier};
    }
    if (!firsts[touch.kind]) firsts[touch.kind] = &touch;
  }
  return std::nullopt;
}

// VAL lets an event add an atom that it reads only as its first change of that atom. Since nothing
// interferes, the touches of such an atom are all of one event, and in the order of their kinds.
void TimedRun::find_events_to_isolate(Span<Event> events) {
  for (std::size_t index = 0; index + 2 < touches_.size(); ++index) {
    const Touch& read = touches_[index];
    if (read.kind != Touch::kRead || touches_[index + 1].kind != Touch::kAdd) continue;
    if (touches_[index + 2].atom == read.atom) events_to_isolate_.push_back(read.event);
  }
  for (const Event& event : events) {
    if (event.kind == Event::kStart && is_promise_disturbed(event.index)) {
      events_to_isolate_.push_back(event);
    }
  }
}

// Whether the happening changes what a promise's conditions read at the start. VAL takes that for
// interference even if they are false, or the change is the step's own.
bool TimedRun::is_promise_disturbed(std::uint32_t step) {
  const auto may_hold = [&](const Condition& part) {
    return fixed_truth(task_, part, binding_) != false;
  };
  reads_->clear();
  for (const Effect& effect : timed_effects(bind(step))) {
    if (!needs_promise(effect)) continue;
    scan(task_, *deadline_, effect.variables, effect.conditions, binding_, may_hold, [&] {
      for (const Condition& part : effect.conditions) {
        if (part.moment == Moment::kStart) reads_->add(part, binding_);
      }
      return false;
    });
  }
  return std::any_of(reads_->found.begin(), reads_->found.end(), [&](const Reads::Read& read) {
    const auto is_not_later = [&](const Touch& touch) { return touch.atom <= read.atom; };
    const auto end = std::partition_point(touches_.begin(), touches_.end(), is_not_later);
    return end != touches_.begin() && end[-1].atom == read.atom && end[-1].kind != Touch::kRead;
  });
}

void TimedRun::add_invariants(std::uint32_t step) {
  const Action& action = bind(step);
  const std::size_t arity = action.parameters.size();
  invariants_.add({step, kNone, timings_[step]}, action.precondition, binding_, arity);
  const auto made = promises_.find(step);
  if (made == promises_.end()) return;
  for (std::uint32_t number = 0; number < made->second.size(); ++number) {
    const Promise& promise = made->second[number];
    bind(step, promise);
    invariants_.add({step, number, timings_[step]}, promise.effect->conditions, binding_,
                    arity + promise.objects.size());
  }
}

// What is needed over all must hold after each happening from a step's start on, but not after its
// end.
std::optional<TimedFault> TimedRun::check_invariants(Span<Event> events) {
  for (const Event& event : events) {
    if (event.kind == Event::kStart) add_invariants(event.index);
  }
  const double now = events[events.size() - 1].time;
  std::uint32_t failed_step = kNone;
  for (const Invariants::Holder& holder : invariants_.broken(now)) {
    if (holder.promise == kNone) {
      failed_step = std::min(failed_step, holder.step);
    } else {
      promises_.at(holder.step)[holder.promise].is_broken = true;
    }
  }
  if (failed_step == kNone) return std::nullopt;
  return TimedFault{TimedFault::kCondition, failed_step, Moment::kOverAll, now};
}

bool TimedRun::holds_at(Moment moment, const std::vector<Condition>& conditions) {
  deadline_->tick(4 + conditions.size());
  return std::all_of(conditions.begin(), conditions.end(), [&](const Condition& condition) {
    return condition.moment != moment || world_.holds(condition, binding_);
  });
}

const Action& TimedRun::bind(std::uint32_t step) {
  world_.duration = timings_[step].duration;
  return plan_->bind(task_, step, binding_);
}

void TimedRun::bind(std::uint32_t step, const Promise& promise) {
  bind(step);
  for (std::size_t index = 0; index < promise.objects.size(); ++index) {
    binding_[promise.effect->variables[index].slot] = promise.objects[index];
  }
}

}  // namespace sofai
