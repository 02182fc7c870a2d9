#include "sim/dynamics.h"

namespace sofai {

bool needs_promise(const Effect& effect) {
  const auto is_earlier = [&](const Condition& each) { return each.moment < effect.moment; };
  return std::any_of(effect.conditions.begin(), effect.conditions.end(), is_earlier);
}

const Action& OngoingStep::bind(const Task& task, World& world, Binding& binding) const {
  std::copy(arguments.begin(), arguments.end(), binding.begin());
  world.duration = timing.duration;
  return task.actions[action];
}

void Promise::bind(Binding& binding) const {
  for (std::size_t index = 0; index < objects.size(); ++index) {
    binding[effect->variables[index].slot] = objects[index];
  }
}

Dynamics::Dynamics(const Task& task, World& world, Monitor& monitor, Deadline& deadline)
    : task_(task),
      world_(world),
      monitor_(monitor),
      deadline_(&deadline),
      flow_(task, world),
      comparisons_(task, world, flow_.is_continuous),
      index_(task) {
  keeps_facts = !task.processes.empty() || !task.events.empty();
  for (const Action& process : task.processes) {
    process_joins_.emplace_back(task, Query::of(process), index_, deadline);
  }
  for (const Action& event : task.events) {
    event_joins_.emplace_back(task, Query::of(event), index_, deadline);
  }
}

void Dynamics::reset(double time, const std::vector<Atom>& facts, Deadline& deadline) {
  deadline_ = &deadline;
  comparisons_.set_deadline(deadline);
  deadline.tick(4 + facts.size() / 8);
  now = burst_start_ = time;
  if (keeps_facts) facts_ = facts;
  steps.clear();
  flow_.clear();
  are_candidates_stale_ = true;
  phases_in_burst_ = phases_in_wait_ = 0;
}

void Dynamics::note(const Change& change) {
  if (!keeps_facts) return;
  are_candidates_stale_ = true;
  for (const Atom atom : change.deletes) {
    const auto place = std::lower_bound(facts_.begin(), facts_.end(), atom);
    if (place != facts_.end() && *place == atom) facts_.erase(place);
    deadline_->tick(2 + facts_.size() / 64);
  }
  for (const Atom atom : change.adds) {
    const auto place = std::lower_bound(facts_.begin(), facts_.end(), atom);
    if (place == facts_.end() || *place != atom) facts_.insert(place, atom);
    deadline_->tick(2 + facts_.size() / 64);
  }
}

Dynamics::Outcome Dynamics::settle() {
  if (Outcome fault = task_.events.empty() ? std::nullopt : fire_events()) return fault;
  return test_invariants();
}

Dynamics::Outcome Dynamics::pass_until(double time) {
  phases_in_wait_ = 0;
  while (now < time) {
    if (Outcome fault = pass_one_phase(time)) return fault;
  }
  return std::nullopt;
}

Dynamics::Outcome Dynamics::pass_one_phase(double until, const std::function<void()>& add_watches) {
  if (Outcome fault = count_phase()) return fault;
  if (Outcome fault = choose_flow(add_watches)) return fault;
  double span = std::min(until - now, flow_.reach());
  bool may_have_changed = span < until - now, leaves_boundary = false;
  has_changed_a_comparison_ = false;
  for (const Watched& watched : watched_) {
    const Polynomial series = flow_.series(watched.difference);
    if (series.degree == 0 || !std::isfinite(series.at(0))) continue;
    deadline_->tick(4 + series.degree * series.degree);
    const double band = flow_.tolerance_of(watched.difference);
    const std::optional<double> change = first_sign_change(series, span, band);
    if (!change) continue;
    if (*change < span) has_changed_a_comparison_ = false;
    span = *change;
    may_have_changed = true;
    leaves_boundary = std::abs(series.at(0)) <= band;
    has_changed_a_comparison_ |= !leaves_boundary || !watched.holds_on_boundary;
  }

  if (!leaves_boundary && span > tolerance.size / 10) {
    if (Outcome fault = end_grace_of_steps()) return fault;
  }

  world_.begin(change_);
  flow_.values_after(span, change_.values);
  for (const auto& [fluent, value] : change_.values) {
    if (!std::isfinite(value)) return DynamicFault{DynamicFault::kRate, kNone, fluent};
  }
  const double end = span == until - now ? until : std::min(now + span, until);
  monitor_.wait(now, end, *deadline_);
  now = end;
  if (observer) observer({}, change_);
  world_.commit(change_);

  if (!may_have_changed) {
    if (monitor_.is_active()) monitor_.observe(now, *deadline_);
    return std::nullopt;
  }
  // An event on a strict comparison fires at the boundary, so nothing sees the state just past it.
  if (monitor_.is_active() && !leaves_boundary) monitor_.observe(now, *deadline_);
  if (Outcome fault = fire_events()) return fault;
  if (monitor_.is_active() && leaves_boundary) monitor_.observe(now, *deadline_);
  return test_invariants();
}

Dynamics::Outcome Dynamics::count_phase() {
  if (now > burst_start_ + kBurstLength) {
    burst_start_ = now;
    phases_in_burst_ = 0;
  }
  if (++phases_in_burst_ > kMostPhasesInBurst) return DynamicFault{DynamicFault::kBurst};
  if (++phases_in_wait_ > kMostPhasesInWait) return DynamicFault{DynamicFault::kTooManyPhases};
  return std::nullopt;
}

void Dynamics::find_candidates() {
  if (!std::exchange(are_candidates_stale_, false)) return;
  arguments_.clear();
  index_.load(facts_);
  find_candidates(task_.processes, process_joins_, processes_);
  find_candidates(task_.events, event_joins_, events_);
}

void Dynamics::find_candidates(const std::vector<NamedAction>& schemas, std::vector<Join>& joins,
                               std::vector<Candidate>& candidates) {
  const auto test = [&](const Condition& condition) { return may_hold(condition); };
  candidates.clear();
  for (std::size_t index = 0; index < schemas.size(); ++index) {
    const NamedAction& schema = schemas[index];
    deadline_->tick(4);
    joins[index].run(index_, binding_, *deadline_, test, [&] {
      if (candidates.size() == kMaxAtomsAtOnce) {
        throw std::length_error("a state is over the limit of " +
                                counted(kMaxAtomsAtOnce, "ground process or event"));
      }
      candidates.push_back({&schema, arguments_.size()});
      arguments_.insert(arguments_.end(), binding_.begin(),
                        binding_.begin() + schema.parameters.size());
      return false;
    });
  }
}

// Whether it holds, or may come to as time passes.
bool Dynamics::may_hold(const Condition& condition) {
  return comparisons_.varies(condition) || world_.holds(condition, binding_);
}

const NamedAction& Dynamics::bind(const Candidate& candidate) {
  std::copy_n(arguments_.begin() + candidate.first_argument, candidate.schema->parameters.size(),
              binding_.begin());
  return *candidate.schema;
}

// Those that are due at the start of a round fire in the order of the domain, each if it still is.
Dynamics::Outcome Dynamics::fire_events() {
  for (std::size_t round = 0;; ++round) {
    find_candidates();
    firing_.clear();
    for (const Candidate& candidate : events_) {
      if (world_.holds(bind(candidate).precondition, binding_)) firing_.push_back(candidate);
    }
    if (firing_.empty()) return std::nullopt;
    for (const Candidate& candidate : firing_) {
      const NamedAction& event = bind(candidate);
      if (!world_.holds(event.precondition, binding_)) continue;
      deadline_->tick(16);
      const Occurrence cause{&event, {&binding_[0], &binding_[event.parameters.size()]}};
      if (round == kMostEventRounds) return DynamicFault{DynamicFault::kCascade, kNone, 0, cause};
      if (!world_.predict(event, binding_, change_)) {
        return DynamicFault{DynamicFault::kEventEffect, kNone, change_.faulty_fluent, cause};
      }
      if (observer) observer(cause, change_);
      world_.commit(change_);
      note(change_);
      if (monitor_.is_active()) monitor_.observe(now, *deadline_);
    }
  }
}

bool Dynamics::is_near_an_event(double margin) {
  const auto is_near = [&](const Condition& comparison) {
    const double left = world_.value(comparison.sides[0], binding_);
    const double right = world_.value(comparison.sides[1], binding_);
    return std::abs(left - right) < margin || world_.holds(comparison, binding_);
  };
  const auto nearly_holds = [&](const Condition& part) {
    return comparisons_.holds(part, binding_, is_near);
  };
  find_candidates();
  return std::any_of(events_.begin(), events_.end(), [&](const Candidate& candidate) {
    const std::vector<Condition>& precondition = bind(candidate).precondition;
    deadline_->tick(4 * precondition.size());
    return std::all_of(precondition.begin(), precondition.end(), nearly_holds);
  });
}

Dynamics::Outcome Dynamics::test_invariants() {
  for (OngoingStep& step : steps) {
    if (Outcome fault = test_invariants(step)) return fault;
  }
  return std::nullopt;
}

Dynamics::Outcome Dynamics::test_invariants(OngoingStep& step) {
  if (tolerance.is_simultaneous(now, step.timing.end())) return std::nullopt;
  const Action& action = step.bind(task_, world_, binding_);
  is_on_boundary_ = false;
  if (tests_invariants && !hold_over_all(action.precondition, step.has_just_started)) {
    return DynamicFault{DynamicFault::kInvariant, step.number};
  }
  for (Promise& promise : step.promises) {
    if (promise.is_broken || promise.effect->moment != Moment::kEnd) continue;
    promise.bind(binding_);
    promise.is_broken = !hold_over_all(promise.effect->conditions, step.has_just_started);
  }
  step.has_just_started = is_on_boundary_;
  return std::nullopt;
}

// A condition that stays on its boundary through a whole phase does not hold just after the start.
Dynamics::Outcome Dynamics::end_grace_of_steps() {
  for (OngoingStep& step : steps) {
    if (!std::exchange(step.has_just_started, false)) continue;
    if (Outcome fault = test_invariants(step)) return fault;
  }
  return std::nullopt;
}

// With `allows_boundary`, a strict comparison may be on its boundary. The phase that follows then
// shows to which side it goes.
bool Dynamics::hold_over_all(const std::vector<Condition>& conditions, bool allows_boundary) {
  const auto judge = [&](const Condition& comparison) {
    if (world_.holds(comparison, binding_)) return true;
    if (sign_of(comparison) != 0) return false;
    return is_on_boundary_ = true;
  };
  deadline_->tick(2 * conditions.size());
  return std::all_of(conditions.begin(), conditions.end(), [&](const Condition& condition) {
    if (condition.moment != Moment::kOverAll || world_.holds(condition, binding_)) return true;
    return allows_boundary && comparisons_.holds(condition, binding_, judge);
  });
}

// A rate is on if its conditions hold just after now. Where a comparison is on its boundary, that
// depends on the rates, so they are tried until they agree. A process that would at once switch
// itself off thus stays off, and does not overshoot.
Dynamics::Outcome Dynamics::choose_flow(const std::function<void()>& add_own_watches) {
  constexpr int kMostTries = 32;
  find_candidates();
  switches_.begin_instant();
  for (int tries = 1;; ++tries) {
    build_rates();
    add_watches();
    if (add_own_watches) add_own_watches();
    if (const std::optional<Atom> fluent = flow_.expand(*deadline_)) {
      return DynamicFault{DynamicFault::kRate, kNone, *fluent};
    }
    const std::optional<Atom> revised = switches_.revise();
    if (!revised) return std::nullopt;
    if (tries == kMostTries) return DynamicFault{DynamicFault::kChatter, kNone, *revised};
  }
}

void Dynamics::build_rates() {
  do {
    flow_.clear();
    watched_.clear();
    switches_.begin_try();
    add_rates();
  } while (!switches_.share_time(*deadline_));
  for (const Flow::Node share : switches_.shares()) {
    for (const double bound : {0.0, 1.0}) {
      watched_.push_back({flow_.add_excess(share, bound), /*holds_on_boundary=*/true});
    }
  }
}

void Dynamics::add_rates() {
  for (const Candidate& candidate : processes_) {
    const Action& process = bind(candidate);
    add_rates_if(process.precondition, /*skips_start=*/false, process.effect, Gate{});
  }
  for (const OngoingStep& step : steps) {
    for (const Effect& effect : step.bind(task_, world_, binding_).effect.nested) {
      if (effect.moment != Moment::kOverAll || needs_promise(effect)) continue;
      add_conditional_rates(effect, Gate{});
    }
    for (const Promise& promise : step.promises) {
      const Effect& effect = *promise.effect;
      if (effect.moment != Moment::kOverAll) continue;
      promise.bind(binding_);
      add_rates_if(effect.conditions, /*skips_start=*/true, effect, Gate{});
    }
  }
}

void Dynamics::add_rates(const Effect& effect, Gate gate) {
  deadline_->tick(4 + 8 * effect.updates.size());
  for (const Update& update : effect.updates) switches_.add_rate(update, binding_, gate);
  for (const Effect& inner : effect.nested) add_conditional_rates(inner, gate);
}

void Dynamics::add_conditional_rates(const Effect& effect, Gate gate) {
  if (is_unconditional(effect)) return add_rates(effect, gate);
  const auto test = [&](const Condition& condition) { return may_hold(condition); };
  scan(task_, *deadline_, effect.variables, effect.conditions, binding_, test, [&] {
    add_rates_if(effect.conditions, /*skips_start=*/false, effect, gate);
    return false;
  });
}

// It also watches the conditions.
void Dynamics::add_rates_if(const std::vector<Condition>& conditions, bool skips_start,
                            const Effect& effect, Gate outer) {
  const auto counts = [&](const Condition& condition) {
    return !skips_start || condition.moment != Moment::kStart;
  };
  const auto holds_next = [&](const Condition& comparison) {
    const std::optional<int> sign = sign_of(comparison);
    if (!sign) return false;
    const int side = *sign != 0 ? *sign : switches_.side_of(key_of(comparison, binding_));
    return holds_with_sign(comparison, side);
  };
  const auto all_hold_next = [&] {
    return std::all_of(conditions.begin(), conditions.end(), [&](const Condition& condition) {
      return !counts(condition) || comparisons_.holds(condition, binding_, holds_next);
    });
  };
  const std::size_t first = switches_.comparison_count();
  for (const Condition& condition : conditions) {
    if (counts(condition)) watch(condition, binding_, /*switches_rates=*/true);
  }
  if (const auto gate = switches_.gate_of(first, outer, all_hold_next)) add_rates(effect, *gate);
}

void Dynamics::add_watches() {
  for (const Candidate& candidate : events_) {
    for (const Condition& condition : bind(candidate).precondition) watch(condition, binding_);
  }
  for (const OngoingStep& step : steps) {
    watch_over_all(step.bind(task_, world_, binding_).precondition);
    for (const Promise& promise : step.promises) {
      if (promise.is_broken || promise.effect->moment != Moment::kEnd) continue;
      promise.bind(binding_);
      watch_over_all(promise.effect->conditions);
    }
  }
  watch_constraints();
}

void Dynamics::watch_over_all(const std::vector<Condition>& conditions) {
  for (const Condition& condition : conditions) {
    if (condition.moment == Moment::kOverAll) watch(condition, binding_);
  }
}

void Dynamics::watch_constraints() {
  const auto each_binding = [&](const std::vector<Variable>& variables, const auto& visit) {
    const auto always = [](const Condition&) { return true; };
    scan(task_, *deadline_, variables, {}, binding_, always, [&] {
      visit();
      return false;
    });
  };
  for (const Constraint& constraint : task_.constraints) {
    for (const Modality& part : constraint.parts) {
      if (part.kind == Modality::kAtEnd) continue;
      for (const std::vector<Condition>* conditions : {&part.first, &part.second}) {
        for (const Condition& condition : *conditions) {
          if (!comparisons_.varies(condition)) continue;
          each_binding(constraint.variables,
                       [&] { each_binding(part.variables, [&] { watch(condition, binding_); }); });
        }
      }
    }
  }
}

void Dynamics::watch(const Condition& condition, Binding& binding, bool switches_rates) {
  const auto add = [&](const Condition& comparison, const Binding& own) {
    deadline_->tick(16);
    const Flow::Node difference = flow_.add_difference(comparison, own);
    watched_.push_back({difference, holds_with_sign(comparison, 0)});
    if (switches_rates) switches_.add_comparison(key_of(comparison, own), difference);
  };
  if (!comparisons_.varies(condition)) return;
  if (condition.kind == Condition::kCompare) return add(condition, binding);
  comparisons_.each(condition, binding, add);
}

std::uint64_t Dynamics::key_of(const Condition& comparison, const Binding& binding) const {
  std::uint64_t key = reinterpret_cast<std::uintptr_t>(&comparison);
  each_slot(comparison, [&](std::uint32_t slot) { key = mix(key, binding[slot]); });
  return key >> 1;  // the largest key is reserved
}

// Of its first side minus its second. Nothing if one of them is undefined.
std::optional<int> Dynamics::sign_of(const Condition& comparison) const {
  const double left = world_.value(comparison.sides[0], binding_);
  const double right = world_.value(comparison.sides[1], binding_);
  if (std::isnan(left) || std::isnan(right)) return std::nullopt;
  return is_cheaper(right, left) - is_cheaper(left, right);
}

}  // namespace sofai
