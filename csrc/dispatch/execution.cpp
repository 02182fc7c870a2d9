// The plan as a whole: growing, delays and taking back. placing.cpp finds the time of one move.
#include "dispatch/execution.h"

namespace sofai::dispatch {
namespace {

// One move may set off this many delays of envelopes.
constexpr std::size_t kMostDelays = 64;
// A refill leaves this much to spare, so that rounding cannot leave a later step short.
constexpr double kRefillMargin = 1e-6;

}  // namespace

Execution::Execution(const StepTable& table, Mode mode, Deadline& deadline)
    : table_(table),
      task_(table.task),
      ground_(task_.ground),
      mode_(mode),
      deadline_(deadline),
      items_(task_.item_count()),
      state_(task_.initial_state),
      bookings_(table.structure.capacities.size()),
      ledgers_(state_.values.size()),
      calendars_(task_.atom_count()),
      is_seen_(task_.item_count()) {
  for (ItemId item = 0; item < items_.size(); ++item) {
    const bool is_atom = item < task_.atom_count();
    items_[item].value =
        is_atom ? state_.has(FactId(item)) : state_.values[item - task_.atom_count()];
  }
  for (std::size_t index = 0; index < bookings_.size(); ++index) {
    for (const auto [from, to, amount] : table.structure.capacities[index].cuts)
      bookings_[index].push_back({0, from, to, amount});
  }
  for (const auto [item, time, bars_reads] : task_.releases) {
    for (const Touch::Kind kind : {Touch::kRead, Touch::kIncrease, Touch::kWrite}) {
      double& free_from = items_[item].free_from[kind];
      if (bars_reads || kind != Touch::kRead) free_from = std::max(free_from, time);
    }
  }
}

bool Execution::append(const Move& move) {
  const std::size_t old_size = size();
  outlasted_ = kNone;
  moves_.push_back(move);
  earlier_overruns_.clear();
  while (place_the_rest()) {
    if (overrun_.envelope == kNone) return true;
    // If a delay has brought the same move no nearer, the move depends on the envelope's start.
    const auto is_repeated = [&](const Overrun& earlier) {
      return earlier.envelope == overrun_.envelope && earlier.move == overrun_.move &&
             earlier.amount < overrun_.amount + kTimeGrid;
    };
    Move& envelope = moves_[overrun_.envelope];
    if (earlier_overruns_.size() == kMostDelays ||
        std::any_of(earlier_overruns_.begin(), earlier_overruns_.end(), is_repeated)) {
      outlasted_ = envelope.step;
      break;
    }
    earlier_overruns_.push_back(overrun_);
    delays_.push_back({old_size, overrun_.envelope, envelope.not_before});
    envelope.not_before = timing(overrun_.envelope).start + overrun_.amount;
    take_back_to(overrun_.envelope);
  }
  undo_to(old_size);
  return false;
}

// It stops at the first move that outlasts an envelope.
bool Execution::place_the_rest() {
  overrun_ = {};
  while (placed_.size() < moves_.size() && overrun_.envelope == kNone) {
    if (!place(moves_[placed_.size()])) return false;
  }
  return true;
}

void Execution::undo_to(std::size_t size) {
  assert(size <= moves_.size());
  std::size_t kept = size;
  for (; !delays_.empty() && delays_.back().size >= size; delays_.pop_back()) {
    moves_[delays_.back().move].not_before = delays_.back().old_not_before;
    kept = std::min(kept, delays_.back().move);
  }
  take_back_to(kept);
  moves_.resize(size);
  place_the_rest();
  assert(placed_.size() == size && overrun_.envelope == kNone);
}

void Execution::take_back_to(std::size_t size) {
  if (size >= placed_.size()) return;
  deadline_.tick(trail_.size() - placed_[size].first_saved);
  restore_to(placed_[size].first_saved);
  while (!open_.empty() && open_.back() >= size) open_.pop_back();
  for (std::size_t index = size; index < placed_.size(); ++index) {
    for (const StockUse& use : table_.stocks.uses[moves_[index].step])
      ledgers_[use.item - task_.atom_count()].remove(index);
    for (const FactId lock : table_.booked_locks[moves_[index].step])
      calendars_[lock].remove(index);
    const std::uint32_t opened_by = placed_[index].opened_by;
    if (opened_by < size)
      open_.insert(std::lower_bound(open_.begin(), open_.end(), opened_by), opened_by);
  }
  for (std::vector<Booking>& bookings : bookings_) {
    while (!bookings.empty() && bookings.back().size > size) bookings.pop_back();
  }
  placed_.resize(size);
}

Execution::Item& Execution::save(ItemId item) {
  trail_.emplace_back(item, items_[item]);
  return items_[item];
}

void Execution::restore_to(std::size_t trail_size) {
  for (; trail_.size() > trail_size; trail_.pop_back()) {
    const auto& [item, old] = trail_.back();
    items_[item] = old;
    show(item, old.value);
  }
}

void Execution::show(ItemId item, double value) {
  if (item >= task_.atom_count()) {
    state_.values[item - task_.atom_count()] = value;
  } else if (value != 0) {
    state_.add(FactId(item));
  } else {
    state_.remove(FactId(item));
  }
}

// A timed item has the value that it was given last, by a literal or by a step.
void Execution::show_timed(Span<ItemId> items, double time) {
  for (const ItemId item : items) {
    deadline_.tick(4);
    const Span<TimedChange> changes = task_.timed_changes[item];
    const auto has_come = [&](const TimedChange& change) { return change.time <= time; };
    const TimedChange* next = std::partition_point(changes.begin(), changes.end(), has_come);
    const bool is_latest = next != changes.begin() && next[-1].time > items_[item].written_at;
    show(item, is_latest ? next[-1].value : items_[item].value);
  }
}

double Execution::next_time_true(FactId fact, double from) {
  const Span<ItemId> items = task_.items_read[fact];
  for (const ItemId item : items) from = std::max(from, items_[item].free_from[Touch::kRead]);
  while (from != Deadline::kNever) {
    show_timed(items, from);
    if (task_.holds(fact, state_)) break;
    double next = Deadline::kNever;
    for (const ItemId item : items) {
      const Span<TimedChange> changes = task_.timed_changes[item];
      const auto has_come = [&](const TimedChange& change) { return change.time <= from; };
      const TimedChange* change = std::partition_point(changes.begin(), changes.end(), has_come);
      if (change != changes.end()) next = std::min(next, change->time);
    }
    from = next;
  }
  return from;
}

double Execution::ready_time(const Need& need) {
  const Touch::Kind kind = need.is_consumed ? Touch::kWrite : Touch::kRead;
  double time = 0;
  if (need.fact < task_.atom_count()) {
    time = items_[need.fact].free_from[kind];
  } else {
    for (const ItemId item : task_.items_read[need.fact])
      time = std::max(time, items_[item].free_from[kind]);
  }
  return table_.reads_timed_item[need.fact] ? next_time_true(need.fact, time) : time;
}

double Execution::next_window(TimedStepId step, double start) {
  const double duration = table_.facts[step].typical_duration, ready = start;
  for (double tried = -1; start > tried + kTimeResolution && start != Deadline::kNever;) {
    tried = start;
    for (const auto [fact, is_at_end] : table_.timed_needs[step]) {
      const double offset = is_at_end ? duration : 0;
      start = std::max(start, next_time_true(fact, start + offset) - offset);
    }
  }
  return start == Deadline::kNever && table_.facts[step].can_stretch ? ready : start;
}

double Execution::duration_of(TimedStepId step) const {
  const StepFacts& facts = table_.facts[step];
  if (facts.has_fixed_duration || facts.is_refill()) return facts.typical_duration;
  deadline_.tick(8);
  const DurationRange range = task_.duration_range(step, state_.values);
  return range.is_empty() ? facts.typical_duration : range.shortest;
}

std::vector<TimedStepId> Execution::open_envelopes() const {
  std::vector<TimedStepId> steps;
  for (const std::uint32_t index : open_) steps.push_back(moves_[index].step);
  return steps;
}

bool Execution::close_all() {
  while (!open_.empty()) {
    if (!append({moves_[open_.back()].step, Move::kClose})) return false;
  }
  return true;
}

bool Execution::fits_into(TimedStepId envelope, TimedStepId step) const {
  const auto is_it = [&](std::uint32_t index) { return moves_[index].step == envelope; };
  const auto open = std::find_if(open_.begin(), open_.end(), is_it);
  assert(open != open_.end());
  double needed_until = placed_[*open].timing.end();
  for (const Touch& touch : table_.touches[envelope]) {
    if (touch.is_at_end)
      needed_until = std::max(needed_until, items_[touch.item].free_from[Touch::kWrite]);
  }
  const double duration = table_.facts[step].typical_duration;
  double start = earliest_start(step);
  for (double tried = -1; start != tried && start <= needed_until;) {
    tried = start;
    start = first_fit(step, start, duration);
  }
  return start <= needed_until && start + duration + 2 * kSeparation < placed_[*open].latest_end;
}

void Execution::each_changed_item(std::size_t first, const std::function<void(ItemId)>& visit) {
  if (first == size()) return;
  const auto begin = trail_.begin() + placed_[first].first_saved;
  deadline_.tick(2 * (trail_.end() - begin));
  for (auto saved = begin; saved != trail_.end(); ++saved) {
    if (is_seen_[saved->first]) continue;
    is_seen_[saved->first] = true;
    if (saved->second.value != items_[saved->first].value) visit(saved->first);
  }
  for (auto saved = begin; saved != trail_.end(); ++saved) is_seen_[saved->first] = false;
}

bool Execution::is_met_at_end(FactId goal) {
  if (table_.reads_timed_item[goal]) show_timed(task_.items_read[goal], Deadline::kNever);
  return task_.holds(goal, state_);
}

double Execution::cost() {
  task_.each_item(task_.numbers().metric,
                  [&](ItemId item) { show_timed({&item, 1}, Deadline::kNever); });
  return task_.cost(state_.values, makespan());
}

// It works back from each supply's last refill. Where a refill's duration does not depend on the
// level, it may be unable to make up for a shorter one before it.
void Execution::trim_refills(std::vector<Move>& moves) {
  assert(mode_ == kSketch && moves.size() == size());
  const std::size_t trail_size = trail_.size();
  for (const FactId goal : ground_.goal) note_spare(goal);
  for (ItemId item = task_.atom_count(); item < items_.size(); ++item) {
    double spare = items_[item].spare;
    for (std::uint32_t index = items_[item].refill; index != kNone;) {
      const Placed& refill = placed_[index];
      moves[index].level = refill.level - spare + kRefillMargin;
      bool fills_up = false;
      for (const DurationBound& bound : task_.bounds[moves[index].step]) {
        task_.each_item(bound.amount, [&](ItemId read) { fills_up |= read == item; });
      }
      fills_up |= !table_.duration_limits[moves[index].step].empty();
      spare = fills_up ? refill.previous_spare : std::min(spare, refill.previous_spare);
      index = refill.previous_refill;
    }
  }
  restore_to(trail_size);
}

TimedPlan Execution::plan() const {
  assert(mode_ == kExact && open_.empty());
  TimedPlan plan;
  std::vector<std::size_t> places(size());
  for (std::size_t index = 0; index < size(); ++index) {
    const Placed& placed = placed_[index];
    if (moves_[index].part == Move::kClose) {
      plan.timings[places[placed.opened_by]] = placed.timing;
      continue;
    }
    places[index] = plan.timings.size();
    task_.add_to(plan.steps, moves_[index].step);
    plan.timings.push_back(placed.timing);
  }
  return plan;
}

}  // namespace sofai::dispatch
