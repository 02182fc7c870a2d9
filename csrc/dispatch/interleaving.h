// Turns a roster's sketch into a schedule. In the sketch each errand has the lifts and doors to
// itself. Here the errands run side by side, and whichever can go first gets what they share, as in
// the parallel generation scheme of project scheduling (Kolisch, 1996).
//
// Errands keep their order on the items of key steps, and on those that an errand leaves changed.
// Any other item is given back by each errand that takes it, or is set up anew. An envelope that
// needs no attendant is shared by the errands that fit into it.
#pragma once

#include "dispatch/roster.h"

namespace sofai::dispatch {

class Interleaving {
 public:
  Interleaving(Roster& roster, Deadline& deadline);

  // False if there is no schedule. Otherwise `execution` has it, and each errand gets its timing.
  bool run(Errands& errands);

  Execution execution;

 private:
  enum Sharing : std::uint8_t { kOrdered, kContended, kIgnored };

  // The move must wait until this many touches of the item have been made.
  struct Wait {
    ItemId item;
    std::uint32_t count;
  };

  struct Turn {
    Move move;
    std::uint32_t first_wait, end_wait;
    bool is_contended;
  };

  struct Thread {
    std::uint32_t next, end;  // among the turns
    std::uint32_t next_blocked = kNone;
    Timing last = {};
  };

  struct Count {
    std::uint32_t touches = 0, at_last_write = 0;
    std::uint32_t first_blocked = kNone;  // a list of threads
  };

  Sharing sharing_of(ItemId item) const;
  bool run_side_by_side();
  bool run_in_turn();
  bool append(const Move& move, const Move* next);
  bool is_left_open(TimedStepId step) const;
  void list_turns();
  void go_on(std::uint32_t thread);
  const Wait* first_unmet_wait(const Thread& thread) const;
  bool take_turn(std::uint32_t thread);
  double start_of(const Thread& thread);
  double start_of(TimedStepId step);
  bool take_first_contender();

  Roster& roster_;
  const StepTable& table_;
  Deadline& deadline_;
  std::vector<bool> is_pinned_, is_read_;  // by item
  bool has_contention_ = false;

  std::vector<Move> moves_;  // of the sketch
  std::vector<Turn> turns_;
  std::vector<Wait> waits_;
  std::vector<Thread> threads_;  // by errand
  std::vector<Count> counts_;    // by item
  std::vector<std::uint32_t> runnable_, contenders_;
  std::vector<TimedStepId> left_open_;  // envelopes that their errands are done with
  std::size_t turns_taken_ = 0;
  bool has_failed_ = false;
};

}  // namespace sofai::dispatch
