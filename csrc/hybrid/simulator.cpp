#include "hybrid/simulator.h"

#include "temporal/durations.h"

namespace sofai::hybrid {
namespace {

// A time that must meet a boundary exactly is a multiple of this.
constexpr double kFineGrid = 1e-7;
constexpr double kMargin = 2 * kContinuousSlack;
constexpr Tolerance kOwnTolerance = 20 * kFineGrid;
// One wait ends after this many phases, and a move is given up after this many waits.
constexpr int kMostPhases = 256, kMostWaits = 64;
// With more timed literals to come, a plan is not expected to reach its goal through them.
constexpr std::size_t kFewLiterals = 8;

double down_to(double grid, double time) {
  constexpr double kRounding = 1e-3;  // of a step of the fine grid
  return without_rounding_error(std::floor((time + kRounding * kFineGrid) / grid) * grid);
}

bool is_before(double time, double other) { return time < other - kTimeResolution; }

bool reads_duration_before_end(const Action& action) {
  bool reads = false;
  for (const Condition& condition : action.precondition) {
    if (condition.moment == Moment::kEnd || is_duration_constraint(condition)) continue;
    reads |= reads_duration(condition);
  }
  for (const Effect& effect : action.effect.nested) {
    if (effect.moment == Moment::kEnd && !needs_promise(effect)) continue;
    each_side_and_amount(
        effect, [&](const Expression& each) { reads |= contains(each, Expression::kDuration); });
  }
  return reads;
}

}  // namespace

double cost_of(const Task& task, double value) {
  if (std::isnan(value)) return std::numeric_limits<double>::max();
  return task.metric && !task.metric->minimize ? -value : value;
}

double Stop::time_after(double now) const {
  if (kind == kDue) return time;
  const double after = up_to_grid(time);
  return is_before(now, after) ? after : without_rounding_error(after + kTimeGrid);
}

double Stop::time_at() const { return kind == kDue ? time : down_to(kFineGrid, time); }

double Stop::time_before() const { return down_to(kTimeGrid, time - kSeparation); }

Simulator::Simulator(const Task& task, Deadline& deadline)
    : task(task),
      deadline_(deadline),
      world_(task, deadline),
      monitor_(task, world_),
      dynamics_(task, world_, monitor_, deadline),
      reads_(task, deadline, /*skips_settled=*/false) {
  for (const Action& action : task.actions) {
    needs_duration_.push_back(reads_duration_before_end(action));
  }
  dynamics_.keeps_facts = true;
  dynamics_.tolerance = kOwnTolerance;
  dynamics_.observer = [this](const Occurrence& event, const Change& change) {
    note_values(change);
    if (!event.schema) return;
    has_event_fired_ = true;
    clock_.free_from = up_to_grid(now() + kSeparation);
  };
}

StepId Simulator::id_of(ActionId action, Span<ObjectId> arguments) {
  deadline_.tick(16);
  row_.assign(1, action);
  row_.insert(row_.end(), arguments.begin(), arguments.end());
  const auto [entry, is_new] = ids_.try_emplace(row_, steps_.size());
  if (is_new) steps_.push_back(&entry->first);
  return entry->second;
}

bool Simulator::begin() {
  Snapshot first{task.time, task.initial, {}, {}};
  first.clock.makespan = task.time;
  first.state.values.insert(first.state.values.end(), task.tallies.begin(), task.tallies.end());
  std::sort(first.state.values.begin(), first.state.values.end());
  for (const PriorUse& use : task.prior_uses) {
    first.clock.recent_uses.push_back({use.time, use.atom.base, use.kind});
  }
  load(first);
  if (monitor_.is_active()) monitor_.begin(deadline_);
  for (const RunningStep& running : task.running) {
    const StepId id = id_of(running.action, running.arguments);
    OngoingStep step{id, running.action, arguments_of(id), {running.start, running.duration}};
    if (running.due_effects) {
      for (const DueEffect& due : *running.due_effects) {
        step.promises.push_back(
            {&task.actions[step.action].effect.nested[due.effect], due.objects});
      }
    } else {
      make_promises(step);
    }
    clock_.earliest_ends.push_back(running.end());
    dynamics_.steps.push_back(std::move(step));
  }
  return settle() && wait_until(task.time);
}

void Simulator::load(const Snapshot& snapshot) {
  deadline_.tick(32 + 8 * snapshot.steps.size());
  world_.load(snapshot.state);
  values_ = snapshot.state.values;
  if (!task.tallies.empty()) {
    for (const auto& [fluent, value] : values_) world_.set_value(fluent, value);
  }
  dynamics_.reset(snapshot.time, snapshot.state.facts, deadline_);
  dynamics_.steps = snapshot.steps;
  clock_ = snapshot.clock;
  has_met_interference_ = false;
  if (record_) {
    record_->steps.truncate(clock_.recorded_steps);
    record_->timings.resize(clock_.recorded_steps);
  }
  if (monitor_.has_broken_a_rule()) monitor_.begin(deadline_);
  monitor_.changed_marks.clear();
}

Snapshot Simulator::save() {
  if (!monitor_.changed_marks.empty()) {
    world_.begin(change_);
    for (const Atom mark : std::exchange(monitor_.changed_marks, {})) {
      if (task.symbols[task.symbol_of(mark)].is_function()) {
        change_.values.emplace_back(mark, 0);
      } else {
        (world_.has(mark) ? change_.adds : change_.deletes).push_back(mark);
      }
    }
    dynamics_.note(change_);
    note_values(change_);
  }
  deadline_.tick(48 + 2 * values_.size() + dynamics_.facts().size() / 4);
  for (auto& [fluent, value] : values_) value = world_.value(fluent);
  return {now(), {dynamics_.facts(), values_}, dynamics_.steps, clock_};
}

void Simulator::note_values(const Change& change) {
  for (const Value& value : change.values) {
    const auto comes_first = [](const Value& a, const Value& b) { return a.first < b.first; };
    const auto place = std::lower_bound(values_.begin(), values_.end(), value, comes_first);
    if (place == values_.end() || place->first != value.first) values_.insert(place, value);
  }
}

double Simulator::next_due() const {
  const bool has_literal = clock_.next_literal < task.timed_literals.size();
  double due = has_literal ? task.timed_literals[clock_.next_literal].time : Deadline::kNever;
  for (const OngoingStep& step : dynamics_.steps) due = std::min(due, step.timing.end());
  return without_rounding_error(due);
}

bool Simulator::wait_until(double time) {
  for (double due; !is_before(time, due = next_due());) {
    if (!pass_until(due) || !happen_due()) return false;
  }
  return pass_until(time);
}

bool Simulator::pass_until(double time) {
  return !dynamics_.pass_until(time) && !monitor_.has_broken_a_rule();
}

// They must not interfere, so taking them one by one is the same as taking them at once.
bool Simulator::happen_due() {
  const std::vector<TimedLiteral>& literals = task.timed_literals;
  for (; clock_.next_literal < literals.size(); ++clock_.next_literal) {
    const TimedLiteral& literal = literals[clock_.next_literal];
    if (is_before(now(), literal.time)) break;
    reads_.clear();
    world_.begin(change_);
    world_.collect(literal.effect, binding_, change_);
    has_met_interference_ = find_uses() != Readiness::kReady;
    if (has_met_interference_) return false;
    commit();
  }
  for (std::size_t place = dynamics_.steps.size(); place-- > 0;) {
    const Timing timing = dynamics_.steps[place].timing;
    if (is_before(now(), timing.end())) continue;
    const Readiness readiness = prepare_end(place, timing.duration);
    has_met_interference_ = readiness == Readiness::kTooClose;
    if (readiness != Readiness::kReady) return false;
    commit();
    remove_step(place);
  }
  return settle();
}

bool Simulator::settle() {
  if (monitor_.is_active()) monitor_.observe(now(), deadline_);
  return !dynamics_.settle() && !monitor_.has_broken_a_rule();
}

Stop Simulator::wait_for_change(Span<Move> moves, bool watches_goal) {
  double due = next_due();
  for (const double end : clock_.earliest_ends) {
    if (is_before(now(), end)) due = std::min(due, without_rounding_error(end));
  }
  if (!task.is_hybrid) return {due == Deadline::kNever ? Stop::kAtRest : Stop::kDue, due};

  const std::function<void()> add_watches = [&] {
    for (const Move& move : moves) watch(move);
    if (!watches_goal) return;
    for (const Condition& goal : task.goals) dynamics_.watch(goal, binding_);
  };
  const double start = now();
  const double until = due == Deadline::kNever ? start + kVeryLong : due;
  has_event_fired_ = false;
  for (int phase = 0; phase < kMostPhases && now() < until; ++phase) {
    if (dynamics_.pass_one_phase(until, add_watches) || monitor_.has_broken_a_rule()) {
      return {Stop::kFailure, now()};
    }
    if (!is_before(now(), due)) break;
    if (has_event_fired_ || dynamics_.has_changed_a_comparison()) return {Stop::kBoundary, now()};
  }
  if (!is_before(now(), due)) return {Stop::kDue, due};
  return {dynamics_.flow().is_at_rest() && now() == until ? Stop::kAtRest : Stop::kHorizon, now()};
}

void Simulator::watch(const Move& move) {
  const Action& action = bind(move.step);
  const auto watch_all = [&](const std::vector<Condition>& conditions) {
    for (const Condition& condition : conditions) {
      if ((condition.moment == Moment::kEnd) == move.is_end) dynamics_.watch(condition, binding_);
    }
  };
  world_.duration = kUndefined;
  watch_all(action.precondition);
  for (const Effect& effect : action.effect.nested) {
    if (effect.variables.empty()) watch_all(effect.conditions);
  }
}

bool Simulator::make(const Move& move) {
  constexpr int kMostDelays = 4;
  for (int delays = 0; delays < kMostDelays; ++delays) {
    if (now() < clock_.free_from && !wait_until(clock_.free_from)) return false;
    if (!allows(move) || is_too_near_an_event()) return false;
    const std::size_t place = place_of(move.step);
    OngoingStep step{move.step, action_of(move.step), arguments_of(move.step), {now(), 0}};
    double earliest_end = now();
    const Readiness readiness =
        move.is_end ? prepare_end(place, now() - dynamics_.steps[place].timing.start)
                    : prepare_start(move, step, earliest_end);
    if (readiness == Readiness::kImpossible) return false;
    if (readiness == Readiness::kTooClose || now() < clock_.free_from) {
      if (!wait_until(std::max(apart_from_, now()))) return false;
      continue;
    }

    commit();
    clock_.makespan = now();
    clock_.sum_of_times += now();
    if (move.is_end) {
      remove_step(place);
      return settle();
    }
    if (record_) {
      record_->steps.add(*steps_[move.step]);
      record_->timings.push_back(step.timing);
      ++clock_.recorded_steps;
    }
    if (task.actions[step.action].is_durative) {
      dynamics_.steps.push_back(std::move(step));
      clock_.earliest_ends.push_back(earliest_end);
    }
    return settle();
  }
  return false;
}

bool Simulator::is_too_near_an_event() {
  return keeps_margin && !task.events.empty() && now() > task.time &&
         dynamics_.is_near_an_event(kMargin);
}

bool Simulator::make_when_possible(const Move& move) {
  const Snapshot first = save();
  std::optional<Snapshot> later;
  for (int waits = 0; waits < kMostWaits; ++waits) {
    const Snapshot& here = later ? *later : first;
    const bool is_ongoing = place_of(move.step) < dynamics_.steps.size();
    if (move.is_end && !is_ongoing) break;
    if (allows(move)) {
      if (make(move)) return true;
      load(here);
    }
    const Stop stop = wait_for_change({&move, 1}, /*watches_goal=*/false);
    if (stop.kind > Stop::kFailure) break;

    // A round time is better, but may be too late.
    const double round = stop.time_after(here.time), exact = stop.time_at();
    load(here);
    const bool gets_there = wait_until(round);
    if (exact != round && exact > here.time && !(gets_there && allows(move))) {
      load(here);
      if (wait_until(exact) && make(move)) return true;
      load(here);
      if (!wait_until(round)) break;
    } else if (!gets_there) {
      break;
    }
    later = save();
  }
  load(first);
  return false;
}

bool Simulator::finish() {
  while (!dynamics_.steps.empty()) {
    const std::vector<double>& ends = clock_.earliest_ends;
    const std::size_t place = std::min_element(ends.begin(), ends.end()) - ends.begin();
    const OngoingStep& step = dynamics_.steps[place];
    const double latest = without_rounding_error(step.timing.end());
    const bool is_open = ends[place] < step.timing.end();
    if (is_open && make_when_possible({step.number, /*is_end=*/true})) continue;
    if (latest == Deadline::kNever || !wait_until(latest)) return false;
  }
  return true;
}

std::optional<double> Simulator::conclude() {
  const auto meets_goals = [&] { return hold_at(Moment::kStart, task.goals); };
  const std::size_t literals_left = task.timed_literals.size() - clock_.next_literal;
  if (literals_left > kFewLiterals && !meets_goals()) return std::nullopt;
  if (literals_left > 0 && !wait_until(task.timed_literals.back().time)) return std::nullopt;
  if (!meets_goals()) return std::nullopt;
  if (!monitor_.is_active()) return cost_so_far();
  world_.makespan = clock_.makespan;
  monitor_.observe(now(), deadline_);
  const Monitor::Conclusion conclusion = monitor_.conclude(deadline_);
  if (conclusion.met < conclusion.hard) return std::nullopt;
  return cost_of(task, conclusion.value);
}

double Simulator::cost_so_far() {
  world_.makespan = clock_.makespan;
  return cost_of(task, world_.plan_value());
}

bool Simulator::allows(const Move& move) {
  const std::size_t place = place_of(move.step);
  if ((place < dynamics_.steps.size()) != move.is_end) return false;
  const Action& action = bind(move.step);
  if (!move.is_end) {
    const auto is_met = [&](const Condition& condition) {
      return condition.moment != Moment::kStart || reads_duration(condition) ||
             dynamics_.comparisons().holds_nearly(condition, binding_, kSlack);
    };
    deadline_.tick(4 * action.precondition.size());
    return std::all_of(action.precondition.begin(), action.precondition.end(), is_met);
  }
  world_.duration = now() - dynamics_.steps[place].timing.start;
  return !is_before(now(), clock_.earliest_ends[place]) &&
         hold_at(Moment::kEnd, action.precondition);
}

bool Simulator::may_hold(const Condition& condition, Binding& binding) {
  return dynamics_.comparisons().varies(condition) || world_.holds(condition, binding);
}

// A bound that is meant for the end is taken as it is now, and tested again then.
DurationRange Simulator::duration_range(StepId step) {
  DurationRange range{0, Deadline::kNever};
  for (const Condition& condition : bind(step).precondition) {
    if (!is_duration_constraint(condition)) continue;
    const double bound = world_.value(condition.sides[1], binding_);
    if (std::isnan(bound)) return {kUndefined, kUndefined};
    if (condition.relation == Condition::kEqual) {
      const double rounded = down_to(10 * kFineGrid, bound + 5 * kFineGrid);
      return {rounded, rounded};
    }
    if (condition.moment == Moment::kEnd) continue;
    if (condition.relation > Condition::kEqual) {
      range.shortest = std::max(range.shortest, up_to_grid(bound));
    } else {
      range.longest = std::min(range.longest, down_to(kFineGrid, bound));
    }
  }
  range.shortest = std::max(range.shortest, std::min(kSeparation, range.longest));
  return range;
}

Simulator::Readiness Simulator::prepare_start(const Move& move, OngoingStep& step,
                                              double& earliest_end) {
  const Action& action = task.actions[step.action];
  if (action.is_durative) {
    const DurationRange range = duration_range(move.step);
    if (!(range.shortest >= 0) || range.shortest > range.longest + kTimeGrid) {
      return Readiness::kImpossible;
    }
    const bool is_open = move.duration == 0 && !needs_duration_[step.action];
    const double shortest = std::min(std::max(move.duration, range.shortest), range.longest);
    step.timing.duration = is_open ? range.longest : shortest;
    earliest_end = now() + shortest;
    make_promises(step);
  }
  step.bind(task, world_, binding_);
  return prepare_snap(action, Moment::kStart, {});
}

Simulator::Readiness Simulator::prepare_end(std::size_t place, double duration) {
  const OngoingStep& step = dynamics_.steps[place];
  const Action& action = step.bind(task, world_, binding_);
  world_.duration = duration;
  return prepare_snap(action, Moment::kEnd, step.promises);
}

// Sets `change_` to what the bound step does at this moment.
Simulator::Readiness Simulator::prepare_snap(const Action& action, Moment moment,
                                             Span<Promise> promises) {
  reads_.clear();
  world_.begin(change_);
  for (const Condition& condition : action.precondition) {
    if (condition.moment == moment) reads_.add(condition, binding_);
  }
  const auto holds = [&](const Condition& part) { return world_.holds(part, binding_); };
  for (const Effect& effect : timed_effects(action)) {
    if (effect.moment == moment || needs_promise(effect)) note_reads(effect);
    if (effect.moment != moment || needs_promise(effect)) continue;
    scan(task, deadline_, effect.variables, effect.conditions, binding_, holds, [&] {
      world_.collect(effect, binding_, change_);
      return false;
    });
  }
  for (const Promise& promise : promises) {
    if (promise.is_broken || promise.effect->moment != moment) continue;
    promise.bind(binding_);
    if (!hold_at(moment, promise.effect->conditions)) continue;
    world_.collect(*promise.effect, binding_, change_);
  }
  const Readiness readiness = find_uses();
  const bool is_unmet = readiness == Readiness::kReady && !hold_at(moment, action.precondition);
  return is_unmet ? Readiness::kImpossible : readiness;
}

// All that an effect could read, whether or not it happens.
void Simulator::note_reads(const Effect& effect) {
  const auto may_be_true = [&](const Condition& part) {
    return fixed_truth(task, part, binding_) != false;
  };
  scan(task, deadline_, effect.variables, effect.conditions, binding_, may_be_true, [&] {
    for (const Condition& part : effect.conditions) reads_.add(part, binding_);
    for (const Update& update : effect.updates) reads_.add(update.amount, binding_);
    for (const Effect& inner : effect.nested) note_reads(inner);
    return false;
  });
}

Simulator::Readiness Simulator::find_uses() {
  if (!world_.resolve(change_)) return Readiness::kImpossible;
  uses_.clear();
  for (const Reads::Read& read : reads_.found) uses_.push_back({now(), read.atom, PriorUse::kRead});
  for (const Atom atom : change_.adds) uses_.push_back({now(), atom, PriorUse::kAdd});
  for (const Atom atom : change_.deletes) uses_.push_back({now(), atom, PriorUse::kDelete});
  for (const auto& [fluent, kind, amount] : change_.assignments) {
    uses_.push_back({now(), fluent, is_additive(kind) ? PriorUse::kIncrease : PriorUse::kAssign});
  }

  std::vector<Use>& recent = clock_.recent_uses;
  const auto is_old = [&](const Use& use) { return !is_before(now(), use.time + kShortestApart); };
  recent.erase(std::remove_if(recent.begin(), recent.end(), is_old), recent.end());
  deadline_.tick(16 + uses_.size() * (4 + recent.size()) / 2);
  apart_from_ = now();
  for (const Use& earlier : recent) {
    for (const Use& use : uses_) {
      if (use.atom != earlier.atom) continue;
      if (!interfere(Touch::Kind(use.kind), Touch::Kind(earlier.kind))) continue;
      apart_from_ = std::max(apart_from_, up_to_grid(earlier.time + kSeparation));
    }
  }
  return apart_from_ > now() ? Readiness::kTooClose : Readiness::kReady;
}

void Simulator::make_promises(OngoingStep& step) {
  for (const Effect& effect : step.bind(task, world_, binding_).effect.nested) {
    if (!needs_promise(effect)) continue;
    each_promise(task, world_, effect, binding_, deadline_,
                 [&](Promise promise) { step.promises.push_back(std::move(promise)); });
  }
}

// The duration's bounds at the start are met by its choice.
bool Simulator::hold_at(Moment moment, const std::vector<Condition>& conditions) {
  deadline_.tick(4 * conditions.size());
  return std::all_of(conditions.begin(), conditions.end(), [&](const Condition& condition) {
    if (condition.moment != moment) return true;
    if (moment == Moment::kStart && is_duration_constraint(condition)) return true;
    return dynamics_.comparisons().holds_nearly(condition, binding_, kSlack);
  });
}

void Simulator::commit() {
  world_.commit(change_);
  dynamics_.note(change_);
  note_values(change_);
  clock_.recent_uses.insert(clock_.recent_uses.end(), uses_.begin(), uses_.end());
}

void Simulator::remove_step(std::size_t place) {
  const OngoingStep& step = dynamics_.steps[place];
  for (std::size_t index = 0; record_ && index < record_->timings.size(); ++index) {
    Timing& timing = record_->timings[index];
    if (timing.start != step.timing.start || record_->steps.action(index) != step.action) continue;
    const Span<ObjectId> arguments = record_->steps.arguments(index);
    if (!std::equal(arguments.begin(), arguments.end(), step.arguments.begin())) continue;
    timing.duration = without_rounding_error(now() - timing.start);
  }
  clock_.makespan = now();
  dynamics_.steps.erase(dynamics_.steps.begin() + place);
  clock_.earliest_ends.erase(clock_.earliest_ends.begin() + place);
}

const Action& Simulator::bind(StepId step) {
  const Span<ObjectId> arguments = arguments_of(step);
  std::copy(arguments.begin(), arguments.end(), binding_.begin());
  return task.actions[action_of(step)];
}

std::size_t Simulator::place_of(StepId step) const {
  const std::vector<OngoingStep>& steps = dynamics_.steps;
  const auto is_it = [&](const OngoingStep& each) { return each.number == step; };
  return std::find_if(steps.begin(), steps.end(), is_it) - steps.begin();
}

}  // namespace sofai::hybrid
