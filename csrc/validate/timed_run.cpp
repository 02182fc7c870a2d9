#include "validate/timed_run.h"

#include <tuple>

#include "pddl/printer.h"
#include "support/sort.h"
#include "temporal/durations.h"

namespace sofai {
namespace {

Moment moment_of(const Event& event) {
  return event.kind == Event::kEnd ? Moment::kEnd : Moment::kStart;
}

bool is_same(const Event& one, const Event& other) {
  return one.kind == other.kind && one.index == other.index;
}

bool clash(const Touch& one, const Touch& other) {
  return !is_same(one.event, other.event) && interfere(one.kind, other.kind);
}

template <class T>
void extend(std::vector<T>& items, const std::vector<T>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

}  // namespace

std::optional<TimedFault> TimedRun::execute(const Plan& plan, Span<Timing> timings,
                                            Tolerance tolerance, Deadline& deadline,
                                            RunScope scope) {
  plan_ = &plan;
  scope_ = scope;
  timings_ = timings;
  tolerance_ = tolerance;
  deadline_ = &deadline;
  reads_.emplace(task_, deadline, /*skips_settled=*/false);
  reads_->world = &world_;
  invariants_.reset(deadline);
  promises_.clear();
  promise_count_ = 0;
  events_to_isolate_.clear();
  world_.set_deadline(deadline);
  world_.reset();
  now_ = task_.time;
  if (monitor_.is_active()) monitor_.begin(deadline);
  last_touches_.clear();
  last_prior_use_ = -Deadline::kNever;
  for (const PriorUse& use : task_.prior_uses)
    last_prior_use_ = std::max(last_prior_use_, use.time);
  list_events();
  if (task_.is_hybrid) begin_dynamics();
  if (task_.is_under_way() || dynamics_) {
    if (auto fault = resume_running_steps()) return fault;
  }
  for (std::size_t first = 0; first < events_.size();) {
    const Span<Event> events = happening_at(first);
    if (auto fault = dynamics_ ? pass_until(events[0].time) : std::nullopt) return fault;
    if (auto fault = happen(events)) return fault;
    if (auto fault = check_invariants(events)) return fault;
    first += events.size();
  }
  if (scope_.is_whole()) return std::nullopt;
  if (dynamics_) return pass_until(scope_.until);
  monitor_.wait(now_, scope_.until, deadline);
  return std::nullopt;
}

std::vector<Span<Event>> TimedRun::happenings() const {
  std::vector<Span<Event>> all;
  for (std::size_t first = 0; first < events_.size(); first += all.back().size()) {
    all.push_back(happening_at(first));
  }
  return all;
}

std::vector<RunningStep> TimedRun::still_running() const {
  std::vector<RunningStep> steps;
  const std::uint32_t count = timings_.size() + task_.running.size();
  for (std::uint32_t place = 0; place < count; ++place) {
    const std::uint32_t step = (timings_.size() + place) % count;  // the oldest come first
    const Timing timing = timing_of(step);
    if (!is_taken(step) || scope_.includes(timing.end())) continue;
    if (step < timings_.size()) {
      const Span<ObjectId> arguments = plan_->arguments(step);
      steps.push_back({plan_->action(step),
                       {arguments.begin(), arguments.end()},
                       timing.start,
                       timing.duration});
    } else {
      steps.push_back(task_.running[step - timings_.size()]);
    }
    const std::vector<Effect>& effects = task_.actions[steps.back().action].effect.nested;
    if (std::none_of(effects.begin(), effects.end(), needs_promise)) continue;
    std::vector<DueEffect>& due = steps.back().due_effects.emplace();
    const auto made = promises_.find(step);
    if (made == promises_.end()) continue;
    for (const Promise& promise : made->second) {
      const std::uint32_t effect = promise.effect - effects.data();
      if (!promise.is_broken) due.push_back({effect, promise.objects});
    }
  }
  return steps;
}

std::vector<std::string> TimedRun::just_taken() const {
  std::vector<std::string> steps;
  if (scope_.until == task_.time) steps = task_.just_taken;
  for (std::uint32_t step = 0; step < timings_.size(); ++step) {
    const Timing timing = timings_[step];
    if (timing.start != scope_.until || !scope_.includes(timing.end())) continue;
    if (is_taken(step)) steps.push_back(text_of_step(step));
  }
  return steps;
}

std::string TimedRun::text_of_step(std::uint32_t step) const {
  return Printer(task_).step(plan_->action(step), plan_->arguments(step).begin());
}

// Of equal steps at the task's time, it has seen the first ones.
bool TimedRun::was_just_taken(std::uint32_t step) const {
  if (task_.just_taken.empty()) return false;
  const std::string text = text_of_step(step);
  auto times_taken = std::count(task_.just_taken.begin(), task_.just_taken.end(), text);
  deadline_->tick(task_.just_taken.size() + step);
  for (std::uint32_t earlier = 0; earlier < step && times_taken > 0; ++earlier) {
    times_taken -= timings_[earlier].start == task_.time && text_of_step(earlier) == text;
  }
  return times_taken > 0;
}

// Whether a step has started by the end of the run.
bool TimedRun::is_taken(std::uint32_t step) const {
  if (step >= timings_.size()) return true;
  const double start = timings_[step].start;
  if (!scope_.includes(start)) return false;
  if (!scope_.skips_started_steps || start > task_.time) return true;
  const auto is_it = [&](const RunningStep& running) {
    return running.start == start && running.action == plan_->action(step) &&
           std::equal(running.arguments.begin(), running.arguments.end(),
                      plan_->arguments(step).begin());
  };
  if (start < task_.time || was_just_taken(step)) return false;
  return std::none_of(task_.running.begin(), task_.running.end(), is_it);
}

void TimedRun::list_events() {
  events_.clear();
  double makespan = task_.time;
  for (std::uint32_t step = 0; step < timings_.size(); ++step) {
    if (!scope_.is_whole() && !is_taken(step)) continue;
    events_.push_back({timings_[step].start, Event::kStart, step});
    if (task_.actions[plan_->action(step)].is_durative) {
      events_.push_back({timings_[step].end(), Event::kEnd, step});
    }
    makespan = std::max(makespan, events_.back().time);
  }
  std::uint32_t number = timings_.size();
  for (const RunningStep& step : task_.running) {
    events_.push_back({step.end(), Event::kEnd, number++});
    makespan = std::max(makespan, step.end());
  }
  for (std::uint32_t index = 0; index < task_.timed_literals.size(); ++index) {
    events_.push_back({task_.timed_literals[index].time, Event::kLiteral, index});
  }
  if (!scope_.is_whole()) {
    const auto is_later = [&](Event each) { return !scope_.includes(each.time); };
    events_.erase(std::remove_if(events_.begin(), events_.end(), is_later), events_.end());
  }
  const auto key = [&](const Event& event) {
    const bool follows_its_start =
        event.kind == Event::kEnd && timing_of(event.index).start == event.time;
    return std::tuple(event.time, follows_its_start, event.kind, event.index);
  };
  sort_within(events_, *deadline_, [&](const Event& a, const Event& b) {
    return a.time != b.time ? a.time < b.time : key(a) < key(b);
  });
  world_.makespan = without_rounding_error(makespan);
}

// Their promises and invariants are in force from the beginning.
std::optional<TimedFault> TimedRun::resume_running_steps() {
  for (const Event& event : events_) {
    if (event.time >= task_.time - tolerance_.rounding) break;
    if (event.kind != Event::kStart) continue;
    return TimedFault{TimedFault::kInThePast, event.index, Moment::kStart, event.time};
  }
  is_crowded_ = false;
  std::uint32_t number = timings_.size();
  for (const RunningStep& step : task_.running) {
    const std::vector<Effect>& effects = bind(number).effect.nested;
    if (step.due_effects) {
      for (const DueEffect& due : *step.due_effects) {
        promises_[number].push_back({&effects[due.effect], due.objects});
      }
      promise_count_ += step.due_effects->size();
    } else {
      for (const Effect& effect : effects) {
        if (needs_promise(effect)) make_promises(effect, number);
      }
    }
    add_invariants(number++);
  }
  return check_invariants_at(task_.time);
}

Span<Event> TimedRun::happening_at(std::size_t first) const {
  const double time = events_[first].time;
  std::size_t last = first + 1;
  while (last < events_.size() && tolerance_.is_simultaneous(time, events_[last].time)) ++last;
  return {&events_[first], last - first};
}

std::optional<TimedFault> TimedRun::happen(Span<Event> events) {
  for (const Event& event : events) {
    if (event.kind == Event::kLiteral || scope_.checks == RunScope::kNothing) continue;
    if (auto fault = check_conditions(event.index, moment_of(event), event.time)) return fault;
  }
  const double time = events[0].time;
  const bool may_meet_prior_use = tolerance_.is_simultaneous(last_prior_use_, time);
  const bool is_among_last = time > scope_.until - kSeparation;
  is_crowded_ = events.size() > 1 || may_meet_prior_use || is_among_last;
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
    if (scope_.checks != RunScope::kNothing) {
      if (auto fault = find_interference()) return fault;
      if (auto fault = may_meet_prior_use ? check_prior_uses(events) : std::nullopt) return fault;
    }
    if (is_among_last) extend(last_touches_, touches_);
    if (!world_.resolve(joint_change_)) return overflow();
    find_events_to_isolate(events);
  }
  const Change& change = is_crowded_ ? joint_change_ : change_;
  if (observer) observer(change);
  invariants_.note(change);
  commit(change, events);
  return std::nullopt;
}

void TimedRun::commit(const Change& change, Span<Event> events) {
  if (!task_.is_temporal) {  // its length and its clock count each step
    for (const Event& event : events) {
      if (monitor_.is_active()) monitor_.before_step(*deadline_);
      world_.commit(&event == events.begin() ? change : Change());
      if (monitor_.is_active()) monitor_.after_step(Monitor::kAllSymbols, *deadline_);
    }
    return;
  }
  const double time = events[0].time;
  monitor_.wait(now_, time, *deadline_);
  now_ = time;
  world_.commit(change);
  if (dynamics_) note_happening(change);
  if (monitor_.is_active()) monitor_.observe(time, *deadline_);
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
      if (step >= timings_.size() || scope_.checks != RunScope::kAll) continue;
      if (!meets(condition)) return TimedFault{TimedFault::kDuration, step, moment, time};
    } else if (!is_met(condition)) {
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
  each_promise(task_, world_, effect, binding_, *deadline_, [&](Promise promise) {
    if (++promise_count_ > kMaxAtomsAtOnce) {
      throw std::length_error("the running steps are over the limit of " +
                              counted(kMaxAtomsAtOnce, "effect"));
    }
    promises_[step].push_back(std::move(promise));
    for (const Condition& part : effect.conditions) {
      if (is_crowded_ && part.moment == Moment::kStart) reads_->add(part, binding_);
    }
  });
}

void TimedRun::keep_promises(const Event& end) {
  const auto due = promises_.find(end.index);
  if (due == promises_.end()) return;
  for (const Promise& promise : due->second) {
    if (promise.is_broken || promise.effect->moment != Moment::kEnd) continue;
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
// first of each kind. Timed literals and running steps come first, so that a step of the plan which
// meets one is at fault.
std::optional<TimedFault> TimedRun::find_interference() {
  const auto key = [&](const Touch& touch) {
    const bool is_of_step = touch.event.kind != Event::kLiteral;
    return std::tuple(touch.atom, is_of_step, is_of_step && touch.event.index < timings_.size(),
                      touch.event.index, touch.event.kind, touch.kind);
  };
  sort_within(touches_, *deadline_,
              [&](const Touch& a, const Touch& b) { return key(a) < key(b); });
  std::array<const Touch*, Touch::kKinds> firsts{};
  for (std::size_t index = 0; index < touches_.size(); ++index) {
    const Touch& touch = touches_[index];
    if (index > 0 && touches_[index - 1].atom != touch.atom) firsts = {};
    for (const Touch* earlier : firsts) {
      if (!earlier || !clash(touch, *earlier)) continue;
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

// The touches must be sorted. What a step needs over all may have changed at its very start.
std::optional<TimedFault> TimedRun::check_prior_uses(Span<Event> events) {
  const auto fault = [](const Touch& touch, const PriorUse& use) {
    const Event& event = touch.event;
    const Touch other{touch.atom, {use.time, Event::kLiteral, kNone}, Touch::Kind(use.kind)};
    return TimedFault{
        TimedFault::kPriorUse, event.index, moment_of(event), event.time, touch, other};
  };
  std::vector<Touch> holds;
  for (const Event& event : events) {
    if (event.kind != Event::kStart) continue;
    reads_->clear();
    for (const Condition& condition : bind(event.index).precondition) {
      if (condition.moment == Moment::kOverAll) reads_->add(condition, binding_);
    }
    for (const Reads::Read& read : reads_->found) holds.push_back({read.atom, event, Touch::kRead});
  }
  for (const PriorUse& use : task_.prior_uses) {
    deadline_->tick(4 + holds.size());
    if (!tolerance_.is_simultaneous(use.time, events[0].time)) continue;
    const auto is_before = [&](const Touch& touch) { return touch.atom < use.atom.base; };
    auto touch = std::partition_point(touches_.begin(), touches_.end(), is_before);
    for (; touch != touches_.end() && touch->atom == use.atom.base; ++touch) {
      if (touch->event.kind == Event::kLiteral) continue;
      if (interfere(touch->kind, Touch::Kind(use.kind))) return fault(*touch, use);
    }
    if (use.kind == PriorUse::kRead || tolerance_.is_simultaneous(events[0].time, use.time))
      continue;
    for (const Touch& hold : holds) {
      if (hold.atom == use.atom.base) return fault(hold, use);
    }
  }
  return std::nullopt;
}

void TimedRun::add_invariants(std::uint32_t step) {
  if (dynamics_) return add_ongoing(step);
  const Action& action = bind(step);
  const std::size_t arity = action.parameters.size();
  invariants_.add({step, kNone, timing_of(step)}, action.precondition, binding_, arity);
  const auto made = promises_.find(step);
  if (made == promises_.end()) return;
  for (std::uint32_t number = 0; number < made->second.size(); ++number) {
    const Promise& promise = made->second[number];
    bind(step, promise);
    invariants_.add({step, number, timing_of(step)}, promise.effect->conditions, binding_,
                    arity + promise.objects.size());
  }
}

// What is needed over all must hold after each happening from a step's start on, but not after its
// end.
std::optional<TimedFault> TimedRun::check_invariants(Span<Event> events) {
  for (const Event& event : events) {
    if (event.kind == Event::kStart) add_invariants(event.index);
  }
  return check_invariants_at(events[events.size() - 1].time);
}

std::optional<TimedFault> TimedRun::check_invariants_at(double now) {
  if (dynamics_) return settle(now);
  std::uint32_t failed_step = kNone;
  for (const Invariants::Holder& holder : invariants_.broken(now)) {
    if (holder.promise == kNone) {
      failed_step = std::min(failed_step, holder.step);
    } else {
      promises_.at(holder.step)[holder.promise].is_broken = true;
    }
  }
  if (failed_step == kNone || scope_.checks == RunScope::kNothing) return std::nullopt;
  return TimedFault{TimedFault::kCondition, failed_step, Moment::kOverAll, now};
}

bool TimedRun::holds_at(Moment moment, const std::vector<Condition>& conditions) {
  deadline_->tick(4 + conditions.size());
  return std::all_of(conditions.begin(), conditions.end(), [&](const Condition& condition) {
    return condition.moment != moment || world_.holds(condition, binding_);
  });
}

const Action& TimedRun::bind(std::uint32_t step) {
  world_.duration = timing_of(step).duration;
  if (step < timings_.size()) return plan_->bind(task_, step, binding_);
  return task_.running[step - timings_.size()].bind(task_, binding_);
}

Timing TimedRun::timing_of(std::uint32_t step) const {
  if (step < timings_.size()) return timings_[step];
  const RunningStep& running = task_.running[step - timings_.size()];
  return {running.start, running.duration};
}

void TimedRun::bind(std::uint32_t step, const Promise& promise) {
  bind(step);
  promise.bind(binding_);
}

}  // namespace sofai
