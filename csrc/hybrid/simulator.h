// Carries out the moves of a search in time, one after another: the start of a step, its end, and
// waiting. Moves share an instant unless they interfere, and are then `kSeparation` apart.
#pragma once

#include <map>

#include "sim/dynamics.h"
#include "temporal/reads.h"
#include "validate/timed_plan.h"

namespace sofai::hybrid {

// The search uses only a part of what the validator allows.
constexpr double kSlack = kContinuousSlack / 2;

using StepId = std::uint32_t;

struct Move {
  bool operator==(const Move& other) const {
    return step == other.step && is_end == other.is_end && duration == other.duration;
  }

  StepId step = kNone;
  bool is_end = false;
  // Of a start whose duration has a range. With 0 the step is open: a later move ends it.
  double duration = 0;
};

struct Use {
  double time;
  Atom atom;
  PriorUse::Kind kind;
};

// What a simulation knows beside its state and its ongoing steps.
struct Clock {
  double makespan = 0;      // when a step last started or ended
  double sum_of_times = 0;  // of all moves
  double free_from = 0;     // no move comes sooner, since an event has just fired
  std::size_t next_literal = 0;
  std::vector<double> earliest_ends;  // by ongoing step, whose timing has the latest end
  std::vector<Use> recent_uses;
  std::size_t recorded_steps = 0;
};

struct Snapshot {
  bool is_open(std::size_t step) const {
    return clock.earliest_ends[step] < steps[step].timing.end();
  }

  double time = 0;
  State state;  // with the tallies
  std::vector<OngoingStep> steps;
  Clock clock;
};

// Why waiting has stopped.
struct Stop {
  enum Kind {
    kDue,       // a step or a timed literal is due
    kBoundary,  // a comparison has changed
    kFailure,
    kHorizon,  // values keep moving, and nothing else has happened
    kAtRest,   // nothing will ever change
  };

  // The first time on the grid from this one on, the last time up to it with a few more digits, and
  // the last time that is apart from it. A time that is due is taken as it is.
  double time_after(double now) const;
  double time_at() const;
  double time_before() const;

  Kind kind;
  double time;
};

struct DurationRange {
  bool is_fixed() const { return shortest >= longest; }

  double shortest, longest;
};

// Less is better, and a metric that is undefined is worse than any value.
double cost_of(const Task& task, double value);

// After a call that returns false, the simulation is good only for `load` and `save`.
class Simulator {
 public:
  Simulator(const Task& task, Deadline& deadline);

  StepId id_of(ActionId action, Span<ObjectId> arguments);
  std::size_t step_count() const { return steps_.size(); }  // that have ids
  ActionId action_of(StepId step) const { return action_in(*steps_[step]); }
  Span<ObjectId> arguments_of(StepId step) const { return arguments_in(*steps_[step]); }

  // Goes to the task's initial state.
  bool begin();
  void load(const Snapshot& snapshot);
  Snapshot save();
  double now() const { return dynamics_.now; }
  const Clock& clock() const { return clock_; }

  // With the ends and the timed literals that are due on the way.
  bool wait_until(double time);
  // Waits until something happens that bears on these moves, or with `watches_goal` on the goal.
  // Afterwards the simulation is good only for `load`.
  Stop wait_for_change(Span<Move> moves, bool watches_goal);
  // It first waits for as long as it takes to be apart from what it interferes with.
  bool make(const Move& move);
  // Waits until the move can be made, and makes it. If it never can, the state stays as it was.
  bool make_when_possible(const Move& move);
  // Ends each ongoing step as soon as it can.
  bool finish();
  // The cost of the plan if it ends here and is valid. Time passes until the last timed literal.
  std::optional<double> conclude();

  // Whether the conditions at the move's own moment hold.
  bool allows(const Move& move);
  // Whether a condition holds, or may come to as time passes.
  bool may_hold(const Condition& condition, Binding& binding);
  DurationRange duration_range(StepId step);
  // Whether anything before a step's end reads its duration, so that it cannot be left open.
  bool needs_duration_at_start(ActionId action) const { return needs_duration_[action]; }
  // The metric as it stands, without the violations that only the plan's end shows. Less is better.
  double cost_so_far();

  // Whether the latest failure came of an end that was due with something that it interferes with.
  bool has_met_interference() const { return has_met_interference_; }

  // The plan has the steps that are started between these two calls.
  void start_recording() { record_.emplace(); }
  TimedPlan recorded_plan() { return *std::exchange(record_, std::nullopt); }

  const Task& task;
  // Whether moves keep clear of states in which an event is all but due. VAL would fire it there.
  bool keeps_margin = true;

 private:
  enum class Readiness { kReady, kTooClose, kImpossible };

  const Action& bind(StepId step);
  std::size_t place_of(StepId step) const;  // among the ongoing ones, or their number
  double next_due() const;
  bool pass_until(double time);
  bool happen_due();
  bool settle();
  bool is_too_near_an_event();
  void watch(const Move& move);
  Readiness prepare_start(const Move& move, OngoingStep& step, double& earliest_end);
  Readiness prepare_end(std::size_t place, double duration);
  Readiness prepare_snap(const Action& action, Moment moment, Span<Promise> promises);
  Readiness find_uses();
  void note_reads(const Effect& effect);
  void make_promises(OngoingStep& step);
  bool hold_at(Moment moment, const std::vector<Condition>& conditions);
  void commit();
  void remove_step(std::size_t place);
  void note_values(const Change& change);

  Deadline& deadline_;
  World world_;
  Monitor monitor_;
  Dynamics dynamics_;
  Reads reads_;
  Binding binding_{};
  Change change_;
  std::vector<Use> uses_;  // of the change that is being prepared
  double apart_from_ = 0;  // when that change no longer interferes with recent ones
  bool has_event_fired_ = false, has_met_interference_ = false;
  std::optional<TimedPlan> record_;

  Clock clock_;
  std::vector<Value> values_;  // every fluent that has a value, which the world has up to date

  std::map<std::vector<std::uint32_t>, StepId> ids_;  // by action and arguments
  std::vector<const std::vector<std::uint32_t>*> steps_;
  std::vector<std::uint32_t> row_;
  std::vector<bool> needs_duration_;
};

}  // namespace sofai::hybrid
