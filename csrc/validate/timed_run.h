// Executes a timed plan under the semantics of PDDL 2.1 (Fox and Long, JAIR 2003), with the timed
// initial literals of PDDL 2.2 (Edelkamp and Hoffmann, 2004). Tolerances are treated as VAL does.
// In a hybrid task, sim/dynamics.h lets the time between happenings pass.
#pragma once

#include <functional>
#include <memory>
#include <unordered_map>

#include "sim/dynamics.h"
#include "validate/invariants.h"

namespace sofai {

// The start or the end of a step, or a timed literal.
struct Event {
  enum Kind : std::uint8_t { kEnd, kLiteral, kStart };

  double time;
  Kind kind;
  std::uint32_t index;  // of the step or the literal. The task's running steps follow the plan's.
};

// How an event uses an atom or a fluent.
struct Touch {
  enum Kind : std::uint8_t {
    kRead,
    kAdd,
    kDelete,
    kIncrease,
    kAssign,
    kKinds
  };  // as of a PriorUse

  Atom atom;
  Event event;
  Kind kind;
};

inline bool interfere(Touch::Kind one, Touch::Kind other) {
  return one != other || one == Touch::kAssign;
}

struct TimedFault {
  enum Kind {
    kCondition,
    kDuration,
    kEffect,
    kInterference,
    kPriorUse,
    kInThePast,
    kDynamics,
  };

  Kind kind;
  std::uint32_t step;  // kNone where two timed literals interfere, and with kDynamics
  Moment moment;
  double time;
  Touch own{}, other{};  // of an interference, also with a prior use
};

// What an event of PDDL+ did to an atom or a fluent.
struct EventWrite {
  Occurrence event;
  double time;
  Touch::Kind kind;
};

// How much of a plan is run, and what is checked on the way.
struct RunScope {
  enum Checks { kAll, kAllButDurations, kNothing };

  bool is_whole() const { return until == Deadline::kNever; }
  // A start plus a duration may miss the end that was meant by a few units of the last digit.
  bool includes(double time) const { return time <= until * (1 + 1e-15) + kTimeResolution; }

  double until = Deadline::kNever;  // what happens at this time is the last
  Checks checks = kAll;
  bool skips_started_steps = false;  // those that the task has seen start
};

// It belongs to one thread, and reuses its buffers.
class TimedRun {
 public:
  TimedRun(const Task& task, World& world, Monitor& monitor, Change& change, Binding& binding)
      : task_(task),
        world_(world),
        monitor_(monitor),
        change_(change),
        binding_(binding),
        invariants_(task, world) {}

  // Leaves the world in the last state, or in that of the fault. The steps may come in any order.
  std::optional<TimedFault> execute(const Plan& plan, Span<Timing> timings, Tolerance tolerance,
                                    Deadline& deadline, RunScope scope = {});

  // After a run that was not whole: the steps that go on, and what the last happenings have used.
  std::vector<RunningStep> still_running() const;
  std::vector<std::string> just_taken() const;
  const std::vector<Touch>& last_touches() const { return last_touches_; }

  // Both also take the number of a running step.
  const Action& bind(std::uint32_t step);
  Timing timing_of(std::uint32_t step) const;

  // The events of the latest plan in order, and as groups that happen at once.
  const std::vector<Event>& events() const { return events_; }
  std::vector<Span<Event>> happenings() const;
  // Those that share a happening, but that VAL takes only alone. Where VAL looks for interference,
  // it also finds some between the parts of one event.
  const std::vector<Event>& events_to_isolate() const { return events_to_isolate_; }
  bool meets(const Condition& duration_constraint);
  // Whether a goal, or a condition of the bound step at its start or its end, is met.
  bool is_met(const Condition& condition) {
    if (world_.holds(condition, binding_)) return true;
    return dynamics_ && dynamics_->comparisons().holds_nearly(condition, binding_);
  }

  // In a hybrid task: the latest change of each atom and fluent, where that was an event's.
  const std::map<Atom, EventWrite>& event_writes() const { return event_writes_; }
  const DynamicFault& dynamic_fault() const { return *dynamic_fault_; }  // of kDynamics
  double rate_of(Atom fluent) const { return dynamics_->flow().rate_of(fluent); }

  // It is called with each happening's change, just before that is made.
  std::function<void(const Change&)> observer;
  // The same for each event, and without one for the values that change as time passes.
  std::function<void(double time, const Occurrence&, const Change&)> dynamics_observer;

 private:
  void list_events();
  bool is_taken(std::uint32_t step) const;
  bool was_just_taken(std::uint32_t step) const;
  std::string text_of_step(std::uint32_t step) const;
  std::optional<TimedFault> resume_running_steps();
  std::optional<TimedFault> check_prior_uses(Span<Event> events);
  std::optional<TimedFault> check_invariants_at(double now);
  Span<Event> happening_at(std::size_t first) const;
  std::optional<TimedFault> happen(Span<Event> events);
  void commit(const Change& change, Span<Event> events);
  TimedFault overflow();
  std::optional<TimedFault> check_conditions(std::uint32_t step, Moment moment, double time);
  void collect(const Event& event);
  void collect(const Effect& effect, const Event& event);
  void make_promises(const Effect& effect, std::uint32_t step);
  void keep_promises(const Event& end);
  void note_reads(const Effect& effect, const Event& event);
  void note_touches(const Event& event);
  std::optional<TimedFault> find_interference();
  void find_events_to_isolate(Span<Event> events);
  bool is_promise_disturbed(std::uint32_t step);
  void add_invariants(std::uint32_t step);
  std::optional<TimedFault> check_invariants(Span<Event> events);
  bool holds_at(Moment moment, const std::vector<Condition>& conditions);
  void bind(std::uint32_t step, const Promise& promise);

  // These serve hybrid tasks, and are in hybrid_run.cpp.
  void begin_dynamics();
  void note_event(const Occurrence& event, const Change& change);
  std::optional<TimedFault> pass_until(double time);
  void note_happening(const Change& change);
  void add_ongoing(std::uint32_t step);
  std::optional<TimedFault> settle(double now);
  std::optional<TimedFault> take_over(const Dynamics::Outcome& outcome);

  const Task& task_;
  World& world_;
  Monitor& monitor_;
  Change& change_;
  Binding& binding_;
  const Plan* plan_ = nullptr;
  Span<Timing> timings_;
  Tolerance tolerance_ = 0;
  Deadline* deadline_ = nullptr;
  RunScope scope_;
  double now_ = 0;  // when the world's state came about
  double last_prior_use_ = 0;

  std::vector<Event> events_;
  Invariants invariants_;
  std::unordered_map<std::uint32_t, std::vector<Promise>> promises_;  // by running step
  std::size_t promise_count_ = 0;
  bool is_crowded_ = false;  // whether this happening has several events, or others close by
  std::optional<Reads> reads_;
  std::vector<Touch> touches_, last_touches_;
  Change joint_change_;
  std::vector<Event> events_to_isolate_;

  std::unique_ptr<Dynamics> dynamics_;
  Dynamics::Outcome dynamic_fault_;
  std::map<Atom, EventWrite> event_writes_;
};

}  // namespace sofai
