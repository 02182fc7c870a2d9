// The beginning of a plan: a sequence of moves, the state after it, and a temporal network over its
// starts and ends. Moves are pushed and popped as on a stack.
//
// Snaps that need each other happen together, but are pushed one by one. In between, a condition
// over all is false, and the plan is *open*. The next snap then gets the same time as the last.
#pragma once

#include "overlap/ordering.h"
#include "overlap/snap_state.h"

namespace sofai::overlap {

struct SnapMove {
  enum Kind : std::uint8_t {
    kWhole,    // a step's start, and its end next in the sequence
    kInstant,  // the same for a step that takes no time, or a plain action
    kStart,
    kEnd,
    kWait,    // for the next timed literal of an item
    kFinish,  // all timed literals happen, and the goal must hold
  };

  bool begins_step() const { return kind <= kStart; }
  TimedStepId step() const { return TimedStepId(subject); }
  bool operator==(const SnapMove& other) const {
    return kind == other.kind && subject == other.subject && copy == other.copy &&
           may_open == other.may_open && duration == other.duration;
  }

  Kind kind;
  std::uint32_t subject = 0;  // a step, or an item
  std::uint16_t copy = 0;     // which of the running copies of a step ends
  bool may_open = false;
  double duration = 0;  // the nearest one is taken that the bounds allow
};

struct PlacedStep {
  TimedStepId id;
  std::uint32_t move;  // its place in the sequence
  TimePoint start, end;
  ChosenDuration duration;  // what its conditions and effects have read
  double longest;           // the network may make it longer, up to this
};

class SnapPlan {
 public:
  struct Running {
    std::uint32_t step;  // among `steps`
    // The latest write to anything that it needs over all in a formula. Those keep their order.
    TimePoint last_write;
  };

  // Why the latest push failed.
  struct Failure {
    FactId condition = kNone;  // if it was for one that does not hold
    bool is_invariant = false;
    // A comparison in that condition that depends on durations, and by how much it fails.
    FactId comparison = kNone;
    double shortfall = 0;
    // If it was too late for the next timed literal of an item: that item.
    ItemId overdue = kNone;
  };

  SnapPlan(const SnapModel& model, Deadline& deadline);

  // False, with the plan as it was, if a condition fails or no times fit.
  bool push(const SnapMove& move);
  void pop();
  void truncate(std::size_t length);
  // Makes `moves` the sequence, or else as many of them as can be pushed.
  bool assign(Span<SnapMove> moves);

  const std::vector<SnapMove>& moves() const { return moves_; }
  const std::vector<PlacedStep>& steps() const { return steps_; }
  // In the order of their ids.
  Span<Running> running() const;
  std::uint32_t running_copies(TimedStepId step) const;
  bool is_open() const { return frames_.back().is_open; }
  const Failure& failure() const { return failure_; }

  double time(TimePoint point) const { return ordering.network.time(point); }
  double makespan() const;
  // The metric, were the plan to end here and at this time.
  double cost(double makespan) const;

  const SnapModel& model;
  SnapState state;
  SnapOrdering ordering;

 private:
  // What there was before a move, and what there is after it.
  struct Frame {
    SnapOrdering::Mark ordering;
    std::uint32_t state, steps;
    std::uint32_t first_running;
    bool is_open;
    TimePoint last_snap;
  };

  bool make(const SnapMove& move);
  bool start(const SnapMove& move);
  bool end(std::uint32_t slot, const SnapMove& move);
  bool wait(const SnapMove& move);
  bool finish();
  std::uint32_t slot_of(TimedStepId step) const;

  std::optional<PlacedStep> place(const SnapMove& move);
  bool happen(OperatorId op, TimePoint point);
  bool order(Span<ItemUse> uses, TimePoint point);
  bool precede_running_ends(ItemUse use, TimePoint point);
  bool precede_timed_literals(ItemUse use, TimePoint point);
  bool precede_timed_breaker(ItemId item, std::uint8_t breakers, TimePoint point);
  bool begin_invariants(const PlacedStep& step);
  bool end_invariants(const PlacedStep& step);
  bool check_invariants(bool may_open);
  bool require(Span<FactId> conditions);
  bool note_shortfall(FactId id);

  const TimedTask& task_;
  Deadline& deadline_;
  std::vector<SnapMove> moves_;
  std::vector<Frame> frames_;  // one more than there are moves
  std::vector<PlacedStep> steps_;
  std::vector<Running> running_;  // a copy for each frame
  Failure failure_;
  mutable Values final_values_;
};

}  // namespace sofai::overlap
