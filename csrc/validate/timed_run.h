// Executes a timed plan under the semantics of PDDL 2.1 (Fox and Long, JAIR 2003), with the timed
// initial literals of PDDL 2.2 (Edelkamp and Hoffmann, 2004). Tolerances are treated as VAL does.
#pragma once

#include <functional>
#include <unordered_map>

#include "pddl/tolerance.h"
#include "validate/invariants.h"

namespace sofai {

// The start or the end of a step, or a timed literal.
struct Event {
  enum Kind : std::uint8_t { kEnd, kLiteral, kStart };

  double time;
  Kind kind;
  std::uint32_t index;  // of the step or the literal
};

// How an event uses an atom or a fluent.
struct Touch {
  enum Kind : std::uint8_t { kRead, kAdd, kDelete, kIncrease, kAssign, kKinds };

  Atom atom;
  Event event;
  Kind kind;
};

struct TimedFault {
  enum Kind { kCondition, kDuration, kEffect, kInterference };

  Kind kind;
  std::uint32_t step;  // kNone where two timed literals interfere
  Moment moment;
  double time;
  Touch own{}, other{};  // of an interference
};

// It belongs to one thread, and reuses its buffers.
class TimedRun {
 public:
  TimedRun(const Task& task, World& world, Change& change, Binding& binding)
      : task_(task), world_(world), change_(change), binding_(binding), invariants_(task, world) {}

  // Leaves the world in the last state, or in that of the fault. The steps may come in any order.
  std::optional<TimedFault> execute(const Plan& plan, Span<Timing> timings, Tolerance tolerance,
                                    Deadline& deadline);

  // The events of the latest plan, as groups that happen at once.
  std::vector<Span<Event>> happenings() const;
  // Those that share a happening, but that VAL takes only alone. Where VAL looks for interference,
  // it also finds some between the parts of one event.
  const std::vector<Event>& events_to_isolate() const { return events_to_isolate_; }
  bool meets(const Condition& duration_constraint);

  // It is called with each happening's change, just before that is made.
  std::function<void(const Change&)> observer;

 private:
  // An effect at a step's end whose earlier conditions have held so far.
  struct Promise {
    const Effect* effect;
    std::vector<ObjectId> objects;  // that its variables stand for
    bool is_broken = false;
  };

  void list_events();
  Span<Event> happening_at(std::size_t first) const;
  std::optional<TimedFault> happen(Span<Event> events);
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
  const Action& bind(std::uint32_t step);
  void bind(std::uint32_t step, const Promise& promise);

  const Task& task_;
  World& world_;
  Change& change_;
  Binding& binding_;
  const Plan* plan_ = nullptr;
  Span<Timing> timings_;
  Tolerance tolerance_ = 0;
  Deadline* deadline_ = nullptr;

  std::vector<Event> events_;
  Invariants invariants_;
  std::unordered_map<std::uint32_t, std::vector<Promise>> promises_;  // by running step
  std::size_t promise_count_ = 0;
  bool is_crowded_ = false;  // whether this happening has several events
  std::optional<Reads> reads_;
  std::vector<Touch> touches_;
  Change joint_change_;
  std::vector<Event> events_to_isolate_;
};

}  // namespace sofai
