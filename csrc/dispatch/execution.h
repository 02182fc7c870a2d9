// A plan that grows by one move at a time, with the state that it leads to and the earliest time of
// each step. It can be taken back to any earlier length.
//
// Two moves keep their order in time only if one changes an item that the other touches, other than
// a stock that has enough for both, or a lock with a gap. A step
// that outlasts an open envelope delays that envelope's start, and with it whatever depends on
// that. So the times are the earliest solution of a simple temporal network (Dechter, Meiri and
// Pearl, 1991).
#pragma once

#include "dispatch/calendar.h"
#include "dispatch/steps.h"
#include "validate/timed_plan.h"

namespace sofai::dispatch {

struct Move {
  enum Part : std::uint8_t { kWhole, kOpen, kClose };

  TimedStepId step;
  Part part = kWhole;
  double level = Deadline::kNever;  // that a refill should reach, as far as it can
  double not_before = 0;
};

class Execution {
 public:
  // A sketch fills each supply to the brim, and only guesses how long that takes. It notes how much
  // of each refill was really needed.
  enum Mode { kSketch, kExact };

  Execution(const StepTable& table, Mode mode, Deadline& deadline);

  std::size_t size() const { return moves_.size(); }
  const Move& move(std::size_t index) const { return moves_[index]; }
  Timing timing(std::size_t index) const { return placed_[index].timing; }
  double makespan() const { return placed_.empty() ? 0 : placed_.back().makespan; }

  // False, and nothing changes, if the move cannot be made at any time.
  bool append(const Move& move);
  void undo_to(std::size_t size);
  // The envelope that the last append would have outlasted however it was delayed, or kNone.
  TimedStepId outlasted_envelope() const { return outlasted_; }
  // The steps that are open, the oldest first.
  std::vector<TimedStepId> open_envelopes() const;
  bool close_all();
  // Whether `step` could start before an open envelope is free to close, and end in time.
  bool fits_into(TimedStepId envelope, TimedStepId step) const;

  // Whether a fact holds now, or timed literals will make it so.
  bool may_hold(FactId fact) {
    if (table_.reads_timed_item[fact]) return next_time_true(fact, 0) != Deadline::kNever;
    return task_.holds(fact, state_);
  }
  // When a step could first count on such a fact.
  double ready_time(const Need& need);
  // A bound on a step's start, from the items that it touches.
  double earliest_start(TimedStepId step) const;
  // The first time from `start` on at which stocks and booked locks suit a step that takes this
  // long.
  double wait_for_room(TimedStepId step, double start, double duration) const;
  // The first time from `start` on at which the step's timed needs are met, or infinity. A step
  // that can stretch is never too late, since it may start before what its end waits for.
  double next_window(TimedStepId step, double start);
  // The shortest that a step could take now.
  double duration_of(TimedStepId step) const;
  double value_of(ItemId item) const { return items_[item].value; }
  // Calls `visit` on each item to which the moves from `first` on have given another value.
  void each_changed_item(std::size_t first, const std::function<void(ItemId)>& visit);

  // These are for a plan that is complete.
  bool is_met_at_end(FactId goal);
  double cost();
  // The moves, with the level that each refill of a sketch must reach.
  void trim_refills(std::vector<Move>& moves);
  TimedPlan plan() const;

 private:
  struct Item {
    double free_from[3] = {};  // for a read, an increase and a write
    double value = 0;
    double written_at = -1;
    std::uint32_t envelope = kNone;  // the open one whose end will change it
    std::uint32_t refill = kNone;    // the latest move that has refilled it
    double spare = 0;                // of that refill, by the conditions since
  };

  struct Placed {
    Timing timing;
    double latest_end;  // of an envelope
    double makespan;
    std::size_t first_saved;  // in `trail_`
    std::uint32_t opened_by = kNone;
    // Of a refill: the level that it has reached, and the refill before it with its spare.
    double level = 0;
    std::uint32_t previous_refill = kNone;
    double previous_spare = 0;
  };

  // The start of an envelope was delayed when the plan had `size` moves.
  struct Delay {
    std::size_t size, move;
    double old_not_before;
  };

  struct Overrun {
    std::uint32_t envelope = kNone;
    std::size_t move = 0;
    double amount = 0;
  };

  struct Booking {
    std::size_t size;  // of the plan from which on it stands
    double start, end, amount;
  };

  bool place_the_rest();
  bool place(const Move& move);
  bool place_close(const Move& move, Placed& placed);
  bool place_from(const Move& move, double start, Placed& placed);
  bool place_stretched(const Move& move, double earliest, Placed& placed);
  double earliest_end(TimedStepId step) const;
  bool try_at(const Move& move, double& start, bool stretches, Placed& placed);
  std::optional<DurationRange> range_of(TimedStepId step);
  double duration_within(const Move& move, DurationRange range) const;
  double next_chance(TimedStepId step, double start, double duration) const;
  double clear_of_literals(TimedStepId step, double time) const;
  double first_fit(TimedStepId step, double start, double duration) const;
  bool holds_throughout(TimedStepId step, Timing timing);
  bool happen(OperatorId op, double time);
  bool check(Span<FactId> conditions);
  void note_spare(FactId comparison);
  bool keeps_open_invariants();
  void occupy(const Move& move, const Placed& placed);
  void take_back_to(std::size_t size);

  Item& save(ItemId item);
  void restore_to(std::size_t trail_size);
  void show(ItemId item, double value);
  void show_timed(Span<ItemId> items, double time);
  double next_time_true(FactId fact, double from);

  const StepTable& table_;
  const TimedTask& task_;
  const GroundTask& ground_;
  const Mode mode_;
  Deadline& deadline_;

  std::vector<Move> moves_;
  std::vector<Placed> placed_;  // one for each move, except during a delay
  std::vector<Item> items_;
  // The values of `items_`, in the form that conditions read. A timed item's is that of the last
  // `show_timed`.
  GroundState state_;
  std::vector<std::pair<ItemId, Item>> trail_;
  std::vector<std::uint32_t> open_;  // moves, ascending
  std::vector<Delay> delays_;
  std::vector<std::vector<Booking>> bookings_;  // by capacity
  std::vector<Ledger> ledgers_;                 // by variable
  std::vector<Calendar> calendars_;             // by atom
  Overrun overrun_;
  TimedStepId outlasted_ = kNone;

  std::vector<Overrun> earlier_overruns_;
  std::vector<EffectId> firing_;
  std::vector<double> amounts_;
  std::vector<bool> is_seen_;  // by item
};

}  // namespace sofai::dispatch
