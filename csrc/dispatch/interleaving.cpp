#include "dispatch/interleaving.h"

namespace sofai::dispatch {

Interleaving::Interleaving(Roster& roster, Deadline& deadline)
    : execution(roster.table, Execution::kExact, deadline),
      roster_(roster),
      table_(roster.table),
      deadline_(deadline),
      is_pinned_(table_.task.item_count()),
      is_read_(table_.task.item_count()),
      counts_(table_.task.item_count()) {
  const TimedTask& task = table_.task;
  const auto pin = [&](ItemId item) {
    if (is_pinned_[item]) return;
    is_pinned_[item] = true;
    const std::uint32_t variable =
        item < task.atom_count() ? roster.setups.variable_of(FactId(item)) : kNone;
    if (variable == kNone) return;
    for (const FactId value : roster.setups.values_of(variable)) is_pinned_[value] = true;
  };
  for (const TimedStepId step : table_.ids()) {
    deadline.tick(2 + table_.touches[step].size());
    for (const Touch& touch : table_.touches[step]) {
      if (touch.kind != Touch::kIncrease) is_read_[touch.item] = true;
      if (roster.orders.is_key(step) || task.is_timed(touch.item)) pin(touch.item);
    }
  }
  for (const FactId goal : task.itemised_goal) task.each_item(goal, pin);
}

Interleaving::Sharing Interleaving::sharing_of(ItemId item) const {
  if (!is_read_[item]) return kIgnored;
  if (is_pinned_[item]) return kOrdered;
  const bool is_set_up =
      item < table_.task.atom_count() && roster_.setups.variable_of(FactId(item)) != kNone;
  return roster_.outlasts_errands[item] && !is_set_up ? kOrdered : kContended;
}

bool Interleaving::run(Errands& errands) {
  moves_.clear();
  for (std::size_t index = 0; index < roster_.sketch.size(); ++index) {
    Move move = roster_.sketch.move(index);
    if (move.part == Move::kOpen) move.not_before = 0;
    moves_.push_back(move);
  }
  if (table_.has_refills) roster_.sketch.trim_refills(moves_);
  list_turns();
  if (!(has_contention_ && run_side_by_side()) && !run_in_turn()) return false;
  for (std::size_t index = 0; index < errands.size(); ++index)
    errands[index].timing = threads_[index].last;
  return true;
}

void Interleaving::list_turns() {
  turns_.clear();
  waits_.clear();
  threads_.clear();
  has_contention_ = false;
  deadline_.tick(counts_.size() / 4);
  std::fill(counts_.begin(), counts_.end(), Count());
  for (std::size_t errand = 0; errand < roster_.errands().size(); ++errand) {
    const std::uint32_t first_turn = turns_.size();
    for (std::size_t index = roster_.first_move(errand); index < roster_.first_move(errand + 1);
         ++index) {
      const Move& move = moves_[index];
      if (roster_.setups.is_setup(move.step) &&
          sharing_of(table_.adds[move.step][0]) == kContended) {
        has_contention_ = true;
        continue;
      }
      Turn turn{move, static_cast<std::uint32_t>(waits_.size()), 0, false};
      const Span<Touch> touches = table_.touches[move.step];
      deadline_.tick(4 + 4 * touches.size());
      for (const Touch& touch : touches) {
        const Sharing sharing = sharing_of(touch.item);
        turn.is_contended |= sharing == kContended && move.part != Move::kClose;
        if (sharing != kOrdered) continue;
        const bool writes = touch.kind == Touch::kWrite || touch.kind == Touch::kIncrease;
        const Count& count = counts_[touch.item];
        waits_.push_back({touch.item, writes ? count.touches : count.at_last_write});
      }
      turn.end_wait = waits_.size();
      for (std::uint32_t wait = turn.first_wait; wait < turn.end_wait; ++wait)
        ++counts_[waits_[wait].item].touches;
      for (const Touch& touch : touches) {
        Count& count = counts_[touch.item];
        if (touch.kind == Touch::kWrite || touch.kind == Touch::kIncrease)
          count.at_last_write = count.touches;
      }
      has_contention_ |= turn.is_contended;
      turns_.push_back(turn);
    }
    threads_.push_back({first_turn, static_cast<std::uint32_t>(turns_.size())});
  }
  for (const Wait& wait : waits_) counts_[wait.item] = {};
}

// The times of a move that shares nothing do not depend on when it is appended, so each thread runs
// on until it comes to one that does.
bool Interleaving::run_side_by_side() {
  execution.undo_to(0);
  left_open_.clear();
  turns_taken_ = 0;
  has_failed_ = false;
  runnable_.clear();
  contenders_.clear();
  for (std::uint32_t thread = threads_.size(); thread-- > 0;) runnable_.push_back(thread);
  do {
    while (!runnable_.empty() && !has_failed_) {
      const std::uint32_t thread = runnable_.back();
      runnable_.pop_back();
      go_on(thread);
    }
  } while (!has_failed_ && take_first_contender());
  if (turns_taken_ < turns_.size() || !execution.close_all()) return false;
  const auto is_kept = [&](FactId goal) {
    return execution.is_met_at_end(goal) || !roster_.sketch.is_met_at_end(goal);
  };
  return std::all_of(table_.task.itemised_goal.begin(), table_.task.itemised_goal.end(), is_kept);
}

bool Interleaving::run_in_turn() {
  execution.undo_to(0);
  left_open_.clear();
  for (std::size_t errand = 0; errand < threads_.size(); ++errand) {
    for (std::size_t index = roster_.first_move(errand); index < roster_.first_move(errand + 1);
         ++index) {
      const bool has_next = index + 1 < roster_.first_move(errand + 1);
      if (!append(moves_[index], has_next ? &moves_[index + 1] : nullptr)) return false;
      if (moves_[index].part == Move::kWhole)
        threads_[errand].last = execution.timing(execution.size() - 1);
    }
  }
  return execution.close_all();
}

bool Interleaving::append(const Move& move, const Move* next) {
  if (move.part == Move::kClose && table_.facts[move.step].is_unattended) {
    left_open_.push_back(move.step);
    return true;
  }
  if (move.part == Move::kOpen && is_left_open(move.step)) {
    left_open_.erase(std::find(left_open_.begin(), left_open_.end(), move.step));
    if (next && execution.fits_into(move.step, next->step)) return true;
    if (!execution.append({move.step, Move::kClose})) return false;
  }
  if (roster_.setups.append(move, execution)) return true;
  // It may need what their ends bring about.
  for (; !left_open_.empty(); left_open_.pop_back()) {
    if (!execution.append({left_open_.back(), Move::kClose})) return false;
  }
  return roster_.setups.append(move, execution);
}

bool Interleaving::is_left_open(TimedStepId step) const {
  return std::find(left_open_.begin(), left_open_.end(), step) != left_open_.end();
}

void Interleaving::go_on(std::uint32_t number) {
  Thread& thread = threads_[number];
  while (thread.next < thread.end && !has_failed_) {
    if (const Wait* wait = first_unmet_wait(thread)) {
      thread.next_blocked = std::exchange(counts_[wait->item].first_blocked, number);
      return;
    }
    if (turns_[thread.next].is_contended) return contenders_.push_back(number);
    has_failed_ = !take_turn(number);
  }
}

// An envelope also waits for what the step that it is opened for waits for.
const Interleaving::Wait* Interleaving::first_unmet_wait(const Thread& thread) const {
  const Turn& turn = turns_[thread.next];
  const Wait* const first = waits_.data() + turn.first_wait;
  const Wait* const own_end = waits_.data() + turn.end_wait;
  const bool looks_ahead = turn.move.part == Move::kOpen && thread.next + 1 < thread.end;
  const Wait* const end = looks_ahead ? waits_.data() + turns_[thread.next + 1].end_wait : own_end;
  deadline_.tick(2 + (end - first));
  for (const Wait* wait = first; wait != end; ++wait) {
    if (counts_[wait->item].touches >= wait->count) continue;
    const auto is_of_item = [&](const Wait& own) { return own.item == wait->item; };
    if (wait < own_end || std::none_of(first, own_end, is_of_item)) return wait;
  }
  return nullptr;
}

bool Interleaving::take_turn(std::uint32_t number) {
  Thread& thread = threads_[number];
  const Turn& turn = turns_[thread.next];
  const bool has_next = thread.next + 1 < thread.end;
  if (!append(turn.move, has_next ? &turns_[thread.next + 1].move : nullptr)) return false;
  if (turn.move.part == Move::kWhole) thread.last = execution.timing(execution.size() - 1);
  ++thread.next;
  ++turns_taken_;
  for (std::uint32_t wait = turn.first_wait; wait < turn.end_wait; ++wait) {
    Count& count = counts_[waits_[wait].item];
    ++count.touches;
    for (std::uint32_t blocked = std::exchange(count.first_blocked, kNone); blocked != kNone;
         blocked = threads_[blocked].next_blocked) {
      runnable_.push_back(blocked);
    }
  }
  return true;
}

// Infinity while another errand holds what its next move needs.
double Interleaving::start_of(const Thread& thread) {
  const Move& move = turns_[thread.next].move;
  const double start = std::max(
      {is_left_open(move.step) ? 0 : start_of(move.step), thread.last.end(), move.not_before});
  if (move.part != Move::kOpen || thread.next + 1 == thread.end) return start;
  return std::max(start, execution.earliest_start(turns_[thread.next + 1].move.step));
}

double Interleaving::start_of(TimedStepId step) {
  deadline_.tick(4 + 2 * table_.needs[step].size());
  double start = 0;
  for (const Need& need : table_.needs[step]) {
    if (roster_.setups.variable_of(need.fact) == kNone && !execution.may_hold(need.fact))
      return Deadline::kNever;
  }
  for (const Need& need : table_.needs[step]) {
    if (roster_.setups.variable_of(need.fact) == kNone || execution.may_hold(need.fact)) continue;
    start = std::max(start, roster_.setups.ready_time(need.fact, execution));
  }
  deadline_.tick(table_.touches[step].size());
  start = std::max(start, execution.earliest_start(step));
  return execution.wait_for_room(step, start, table_.facts[step].typical_duration);
}

// Ties go to the errand that comes first in the list.
bool Interleaving::take_first_contender() {
  std::pair<double, std::uint32_t> first(Deadline::kNever, 0);
  for (const std::uint32_t thread : contenders_)
    first = std::min(first, {start_of(threads_[thread]), thread});
  if (first.first == Deadline::kNever || !take_turn(first.second)) return false;
  contenders_.erase(std::find(contenders_.begin(), contenders_.end(), first.second));
  runnable_.push_back(first.second);
  return true;
}

}  // namespace sofai::dispatch
