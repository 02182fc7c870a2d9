// How an Execution finds the time of one move, and carries it out.
#include "dispatch/execution.h"

namespace sofai::dispatch {
namespace {

// A sketch takes a refill to last for this part of what it could, and for this many typical steps
// at most.
constexpr double kSketchedPart = 0.4, kMostSketchedSteps = 10;
// A refill that nothing bounds lasts for this many typical steps in a sketch.
constexpr double kStepsOfEndlessRefill = 1e4;

double up_to_grid(double time) {
  constexpr double kPerUnit = 1 / kTimeGrid, kRounding = 1e-6;
  return std::ceil(time * kPerUnit - kRounding) / kPerUnit + 0.0;
}

void raise_to(double& time, double floor) { time = std::max(time, floor); }

Touch::Kind waits_as(Touch::Kind kind) { return kind == Touch::kHold ? Touch::kRead : kind; }

}  // namespace

double Execution::earliest_start(TimedStepId step) const {
  const StepFacts& facts = table_.facts[step];
  double start = 0;
  for (const Touch& touch : table_.touches[step]) {
    if (touch.is_at_end && (!facts.has_fixed_duration || facts.is_envelope)) continue;
    const double offset = touch.is_at_end ? facts.typical_duration : 0;
    raise_to(start, items_[touch.item].free_from[waits_as(touch.kind)] - offset);
  }
  return facts.has_fixed_duration ? wait_for_room(step, start, facts.typical_duration) : start;
}

double Execution::wait_for_room(TimedStepId step, double start, double duration) const {
  for (const StockUse& use : table_.stocks.uses[step]) {
    const double offset = use.is_at_end ? duration : 0;
    const double time = ledgers_[use.item - task_.atom_count()].first_time_for(
        use, items_[use.item].value, start + offset, deadline_);
    if (time > start + offset) start = time - offset;
  }
  const Span<FactId> locks = table_.booked_locks[step];
  for (std::size_t index = 0, agreed = 0; agreed < locks.size(); ++index) {
    const double gap =
        calendars_[locks[index % locks.size()]].first_gap(start, duration, deadline_);
    agreed = gap == start ? agreed + 1 : 1;
    start = gap;
  }
  return start;
}

bool Execution::place(const Move& move) {
  deadline_.tick(24 + 5 * table_.touches[move.step].size());
  Placed placed{{}, 0, makespan(), trail_.size()};
  if (move.part == Move::kClose) {
    if (!place_close(move, placed)) {
      restore_to(placed.first_saved);
      return false;
    }
  } else {
    const double start = std::max(move.not_before, earliest_start(move.step));
    if (!place_from(move, start, placed) && !place_stretched(move, start, placed)) return false;
  }
  raise_to(placed.makespan, placed.timing.end());
  occupy(move, placed);
  placed_.push_back(placed);
  if (keeps_open_invariants()) return true;
  take_back_to(placed_.size() - 1);
  return false;
}

bool Execution::place_from(const Move& move, double start, Placed& placed) {
  while (!try_at(move, start, /*stretches=*/false, placed)) {
    restore_to(placed.first_saved);
    if (start == Deadline::kNever) return false;
  }
  return true;
}

// It starts just before one of its windows closes, the later the better.
bool Execution::place_stretched(const Move& move, double earliest, Placed& placed) {
  if (!table_.facts[move.step].can_stretch) return false;
  std::vector<double> starts;
  for (const ItemId item : table_.timed_items[move.step]) {
    deadline_.tick(8 * task_.timed_changes[item].size());
    for (const TimedChange& change : task_.timed_changes[item]) {
      const double start = -up_to_grid(kSeparation - change.time);
      if (start >= earliest) starts.push_back(std::abs(start));
    }
  }
  std::sort(starts.rbegin(), starts.rend());
  for (double start : starts) {
    if (try_at(move, start, /*stretches=*/true, placed)) return true;
    restore_to(placed.first_saved);
  }
  return false;
}

// The first time at which a step's end could happen, as far as the items that it touches go.
double Execution::earliest_end(TimedStepId step) const {
  double end = 0;
  for (const Touch& touch : table_.touches[step]) {
    if (touch.is_at_end) raise_to(end, items_[touch.item].free_from[touch.kind]);
  }
  return end;
}

// If it fails, it moves `start` on to the next time that is worth a try. If it stretches, an end
// that must wait makes the step longer, and does not delay its start.
bool Execution::try_at(const Move& move, double& start, bool stretches, Placed& placed) {
  const TimedStepId id = move.step;
  const TimedStep& step = task_.steps[id];
  const StepFacts& facts = table_.facts[id];
  const Span<ItemId> timed_items = table_.timed_items[id];
  const bool is_whole = move.part == Move::kWhole;
  start = up_to_grid(start);
  show_timed(timed_items, start);
  const auto fail = [&](double duration) {
    start = next_chance(id, start, duration);
    return false;
  };

  const std::optional<DurationRange> range = range_of(id);
  if (!range) return fail(0);
  double duration = duration_within(move, *range);
  if (stretches)
    duration = std::clamp(up_to_grid(earliest_end(id) - start), duration, range->longest);
  double span = duration;
  if (mode_ == kSketch && facts.is_refill()) {
    const double guess =
        std::min(kSketchedPart * duration, kMostSketchedSteps * table_.typical_duration);
    span = std::max(range->shortest, guess);
  }

  double fit = start;
  if (!facts.has_fixed_duration && is_whole) raise_to(fit, earliest_end(id) - span);
  fit = wait_for_room(id, fit, span);
  if (!timed_items.empty()) {
    raise_to(fit, clear_of_literals(id, start));
    if (is_whole) raise_to(fit, clear_of_literals(id, start + span) - span);
  }
  if (!bookings_.empty()) fit = first_fit(id, fit, span);
  if (fit > start + kTimeGrid / 100) {
    start = fit;
    return false;
  }

  state_.values[task_.duration_variable] = duration;
  placed.timing = {start, span};
  placed.latest_end = start + range->longest;
  if (!happen(step.start, start)) return fail(span);
  if (!step.is_durative()) return true;
  if (!holds_throughout(id, placed.timing)) return fail(span);
  if (!is_whole) return true;
  show_timed(timed_items, start + span);
  if (!happen(step.end, start + span)) return fail(span);
  if (facts.is_refill()) {
    Item& supply = save(task_.item_of(facts.refilled));
    placed.level = supply.value * facts.direction();
    placed.previous_refill = std::exchange(supply.refill, placed_.size());
    placed.previous_spare = std::exchange(supply.spare, Deadline::kNever);
  }
  return true;
}

// An envelope ends as soon as it may, and all that need it are done.
bool Execution::place_close(const Move& move, Placed& placed) {
  const auto is_it = [&](std::uint32_t index) { return moves_[index].step == move.step; };
  const auto open = std::find_if(open_.begin(), open_.end(), is_it);
  if (open == open_.end()) return false;
  const Placed& opening = placed_[*open];
  const double end =
      clear_of_literals(move.step, std::max(opening.timing.end(), earliest_end(move.step)));
  placed.opened_by = *open;
  placed.timing = {opening.timing.start, without_rounding_error(end - opening.timing.start)};
  if (end > opening.latest_end + kTimeGrid / 100) {
    overrun_ = {*open, placed_.size(), end - opening.latest_end};
  } else if (table_.facts[move.step].has_fixed_duration) {
    placed.timing = opening.timing;
  }
  state_.values[task_.duration_variable] = placed.timing.duration;
  if (!holds_throughout(move.step, placed.timing)) return false;
  show_timed(table_.timed_items[move.step], end);
  if (!happen(task_.steps[move.step].end, end)) return false;
  open_.erase(open);
  return true;
}

std::optional<DurationRange> Execution::range_of(TimedStepId step) {
  const StepFacts& facts = table_.facts[step];
  if (facts.has_fixed_duration)
    return DurationRange{facts.typical_duration, facts.typical_duration};
  DurationRange range =
      duration_range_within(task_, step, table_.duration_limits[step], state_.values);
  if (range.is_empty()) return std::nullopt;
  range.shortest = std::min(range.longest, std::max(range.shortest, kSeparation));
  return range;
}

double Execution::duration_within(const Move& move, DurationRange range) const {
  const StepFacts& facts = table_.facts[move.step];
  if (!facts.is_refill()) return range.shortest;
  const double level = items_[task_.item_of(facts.refilled)].value * facts.direction();
  const double wanted = std::min((move.level - level) / std::abs(facts.rate),
                                 kStepsOfEndlessRefill * table_.typical_duration);
  return std::clamp(up_to_grid(wanted), range.shortest, range.longest);
}

// The next start at which the step's start or its end has passed one more timed literal.
double Execution::next_chance(TimedStepId step, double start, double duration) const {
  double next = Deadline::kNever;
  for (const ItemId item : table_.timed_items[step]) {
    const Span<TimedChange> changes = task_.timed_changes[item];
    for (const double offset : {0.0, duration}) {
      const auto has_come = [&](const TimedChange& change) {
        return change.time <= start + offset;
      };
      const TimedChange* change = std::partition_point(changes.begin(), changes.end(), has_come);
      if (change != changes.end()) next = std::min(next, change->time + kSeparation - offset);
    }
  }
  return next;
}

// The first time from `time` on that no timed literal of the step's is too near to.
double Execution::clear_of_literals(TimedStepId step, double time) const {
  constexpr double kNear = kSeparation - kTimeGrid / 10;
  for (const ItemId item : table_.timed_items[step]) {
    const Span<TimedChange> changes = task_.timed_changes[item];
    const auto is_past = [&](const TimedChange& change) { return change.time <= time - kNear; };
    const TimedChange* change = std::partition_point(changes.begin(), changes.end(), is_past);
    if (change != changes.end() && change->time < time + kNear) time = change->time + kSeparation;
  }
  return time;
}

// `start` if the capacities have room from then on, and else a later time to try. A step can go
// into a gap before others that were placed earlier.
double Execution::first_fit(TimedStepId step, double start, double duration) const {
  for (const auto [capacity, amount] : table_.structure.demands[step]) {
    const double room = table_.structure.capacities[capacity].size - amount + kTimeResolution;
    if (room < 0) return Deadline::kNever;
    if (amount == 0) continue;
    const std::vector<Booking>& bookings = bookings_[capacity];
    deadline_.tick(bookings.size());
    for (const Booking& one : bookings) {
      if (one.end <= start || one.start >= start + duration + kSeparation) continue;
      deadline_.tick(bookings.size());
      const double time = std::max(start, one.start);
      double load = 0, first_end = Deadline::kNever;
      for (const Booking& other : bookings) {
        if (other.start > time || other.end <= time) continue;
        load += other.amount;
        first_end = std::min(first_end, other.end);
      }
      if (load > room) return std::max(first_end, start + kTimeGrid);
    }
  }
  return start;
}

bool Execution::holds_throughout(TimedStepId step, Timing timing) {
  const Span<FactId> invariants = task_.invariants[step];
  if (invariants.empty() || timing.duration == 0) return true;
  const Span<ItemId> timed_items = table_.timed_items[step];
  show_timed(timed_items, timing.start);
  if (!check(invariants)) return false;
  for (const ItemId item : timed_items) {
    for (const TimedChange& change : task_.timed_changes[item]) {
      deadline_.tick();
      if (change.time <= timing.start || change.time >= timing.end()) continue;
      show_timed(timed_items, change.time);
      if (!check(invariants)) return false;
    }
  }
  return true;
}

// Checks an operator's conditions, and applies its effects.
bool Execution::happen(OperatorId op, double time) {
  if (!check(ground_.preconditions[op])) return false;
  firing_.clear();
  amounts_.clear();
  for (const EffectId effect : ground_.effects_of(op)) {
    if (!task_.holds(ground_.conditions[effect], state_)) continue;
    firing_.push_back(effect);
    for (const GroundUpdate& update : ground_.updates[effect]) {
      amounts_.push_back(task_.numbers().value(update.amount, state_.values));
    }
  }
  const auto set = [&](ItemId id, double value) {
    Item& item = save(id);
    item.value = value;
    item.written_at = time;
    show(id, value);
  };
  for (const EffectId effect : firing_) {
    for (const FactId atom : ground_.deletes[effect]) set(atom, 0);
  }
  const double* amount = amounts_.data();
  for (const EffectId effect : firing_) {
    for (const FactId atom : ground_.adds[effect]) set(atom, 1);
    for (const GroundUpdate& update : ground_.updates[effect]) {
      const ItemId item = task_.item_of(update.variable);
      const double result = updated(update.kind, state_.values[update.variable], *amount++);
      if (!std::isfinite(result)) return false;
      if (table_.structure.capacity_of[item] == kNone) set(item, result);
    }
  }
  return true;
}

// A capacity keeps its first value here, so its conditions hold if the step fits at all.
bool Execution::check(Span<FactId> conditions) {
  if (!task_.holds(conditions, state_)) return false;
  if (mode_ == kSketch && table_.has_refills) {
    for (const FactId fact : conditions) {
      if (fact >= task_.atom_count()) note_spare(fact);
    }
  }
  return true;
}

void Execution::note_spare(FactId fact) {
  const Threshold& threshold = table_.thresholds[fact];
  for (const ItemId item : task_.items_read[fact]) {
    if (items_[item].refill == kNone || table_.reads_duration[fact]) continue;
    const double direction = table_.facts[moves_[items_[item].refill].step].direction();
    if (threshold.weight * direction < 0) continue;
    const bool is_known = threshold.variable != kNone;
    const double spare =
        is_known ? direction * (items_[item].value + threshold.constant / threshold.weight) : 0;
    if (spare < items_[item].spare) save(item).spare = spare;
  }
}

bool Execution::keeps_open_invariants() {
  deadline_.tick(open_.size());
  for (const std::uint32_t index : open_) {
    for (const FactId fact : task_.invariants[moves_[index].step]) {
      if (!table_.reads_timed_item[fact] && !task_.holds(fact, state_)) return false;
    }
  }
  return true;
}

// Makes later moves wait for this one, and looks whether it outlasts an envelope.
void Execution::occupy(const Move& move, const Placed& placed) {
  const std::uint32_t index = placed_.size();
  for (const Touch& touch : table_.touches[move.step]) {
    const bool is_of_the_end = touch.is_at_end || touch.kind == Touch::kHold;
    if (move.part == Move::kClose && !is_of_the_end) continue;
    if (table_.stocks.is_stock[touch.item] || table_.is_booked[touch.item]) continue;
    Item& item = save(touch.item);
    if (move.part == Move::kOpen && touch.is_at_end) {
      if (touch.kind != Touch::kRead) item.envelope = index;
      continue;
    }
    if (item.envelope == placed.opened_by) item.envelope = kNone;
    const double time = is_of_the_end ? placed.timing.end() : placed.timing.start;
    const double after = time + kSeparation;
    const bool is_left_alone =
        table_.facts[move.step].is_batch && move.part == Move::kWhole && item.written_at != time;
    const Touch::Kind kind = is_left_alone ? Touch::kRead : waits_as(touch.kind);
    raise_to(item.free_from[Touch::kWrite], after);
    if (kind != Touch::kRead) raise_to(item.free_from[Touch::kRead], after);
    if (kind != Touch::kIncrease) raise_to(item.free_from[Touch::kIncrease], after);
    if (item.envelope == kNone || item.envelope == index) continue;
    const double excess = after - placed_[item.envelope].latest_end;
    if (excess > kTimeGrid / 100 && excess > overrun_.amount)
      overrun_ = {item.envelope, index, excess};
  }
  for (const StockUse& use : table_.stocks.uses[move.step]) {
    const double time = use.is_at_end ? placed.timing.end() : placed.timing.start;
    ledgers_[use.item - task_.atom_count()].add(use, time, index);
  }
  for (const FactId lock : table_.booked_locks[move.step])
    calendars_[lock].add(placed.timing, index);
  if (move.part == Move::kClose) return;
  if (move.part == Move::kOpen) open_.push_back(index);
  if (bookings_.empty()) return;
  for (const auto [capacity, amount] : table_.structure.demands[move.step]) {
    if (amount == 0) continue;
    bookings_[capacity].push_back(
        {index + 1, placed.timing.start, placed.timing.end() + kSeparation, amount});
  }
}

}  // namespace sofai::dispatch
