// Lets time pass in a World: the continuous effects of PDDL 2.1, and the processes and events of
// PDDL+ (Fox and Long, JAIR 2006). The validator and the search in time both go through it.
//
// Time passes in phases. In each the rates keep their formulas, and no comparison that anything
// depends on changes its truth. A phase ends where one reaches its boundary, and the next one ends
// as soon as it has left that boundary. Between phases, events fire and invariants are tested.
#pragma once

#include "pddl/tolerance.h"
#include "sim/comparisons.h"
#include "sim/flow.h"
#include "sim/join.h"
#include "sim/monitor.h"
#include "sim/plan.h"
#include "sim/switches.h"

namespace sofai {

// docs/continuous.md states these limits.
constexpr std::size_t kMostEventRounds = 1000;      // at one instant
constexpr std::size_t kMostPhasesInBurst = 10'000;  // within kBurstLength
constexpr double kBurstLength = 0.001;
constexpr std::size_t kMostPhasesInWait = 1'000'000;  // between two happenings

// An effect of a running step whose earlier conditions have held so far.
struct Promise {
  void bind(Binding& binding) const;  // its variables

  const Effect* effect;
  std::vector<ObjectId> objects;  // that its variables stand for
  bool is_broken = false;
};

// Whether an effect has conditions of an earlier moment than its own.
bool needs_promise(const Effect& effect);

// Calls `make` with a promise for each binding of the effect whose conditions at start hold.
template <class Make>
void each_promise(const Task& task, World& world, const Effect& effect, Binding& binding,
                  Deadline& deadline, const Make& make) {
  const auto holds_so_far = [&](const Condition& part) {
    return part.moment != Moment::kStart || world.holds(part, binding);
  };
  scan(task, deadline, effect.variables, effect.conditions, binding, holds_so_far, [&] {
    Promise promise{&effect, {}};
    for (const Variable& each : effect.variables) promise.objects.push_back(binding[each.slot]);
    make(std::move(promise));
    return false;
  });
}

// A durative step between its start and its end.
struct OngoingStep {
  const Action& bind(const Task& task, World& world, Binding& binding) const;

  std::uint32_t number;  // the caller's own
  ActionId action;
  Span<ObjectId> arguments;
  Timing timing;
  std::vector<Promise> promises = {};
  // Conditions over all hold on an open interval, so at first they may be on their boundaries.
  bool has_just_started = true;
};

// A process or an event with its arguments.
struct Occurrence {
  const NamedAction* schema = nullptr;
  std::vector<ObjectId> arguments;
};

struct DynamicFault {
  enum Kind {
    kInvariant,      // of `step`
    kRate,           // that of `fluent` is undefined, or grows without bound
    kEventEffect,    // that of `cause` on `fluent` is undefined or conflicts with itself
    kCascade,        // `cause` fires without end
    kChatter,        // the rate of `fluent` switches back and forth, and has no sliding mode
    kBurst,          // over kMostPhasesInBurst
    kTooManyPhases,  // over kMostPhasesInWait
  };

  Kind kind;
  std::uint32_t step = kNone;
  Atom fluent = 0;
  Occurrence cause = {};
};

// It belongs to one thread, and reuses its buffers. After a fault, the world and `now` are those of
// the fault.
class Dynamics {
 public:
  using Outcome = std::optional<DynamicFault>;

  Dynamics(const Task& task, World& world, Monitor& monitor, Deadline& deadline);

  // The world is at `time`, with these facts and no step.
  void reset(double time, const std::vector<Atom>& facts, Deadline& deadline);
  // Call it with each change that a happening has made to the world.
  void note(const Change& change);
  // Call it after each happening, once `steps` is up to date. It fires the events that are due, and
  // tests what the steps need over all.
  Outcome settle();
  Outcome pass_until(double time);
  // The same, as far as one phase goes.
  // `add_watches` may call `watch`.
  Outcome pass_one_phase(double until, const std::function<void()>& add_watches = {});

  // Ends the phase also where a comparison in this condition changes.
  void watch(const Condition& condition, Binding& binding) { watch(condition, binding, false); }

  // Whether the latest phase ended at a boundary, or where a comparison became true by leaving one.
  bool has_changed_a_comparison() const { return has_changed_a_comparison_; }

  // Whether an event would be due if its comparisons could miss by less than `margin`.
  bool is_near_an_event(double margin);

  const std::vector<Atom>& facts() const { return facts_; }  // sorted, and without new marks
  Comparisons& comparisons() { return comparisons_; }
  const Flow& flow() const { return flow_; }  // of the latest phase

  double now = 0;
  std::vector<OngoingStep> steps;
  // A condition over all may fail at a time that is simultaneous with its step's end.
  Tolerance tolerance = kDefaultTolerance;
  bool tests_invariants = true;
  bool keeps_facts;  // for `facts`. Processes and events need them too.

  // It is called just before each change, with the event, or with none where time passes.
  std::function<void(const Occurrence& event, const Change& change)> observer;

 private:
  // A process or an event for which all holds that does not vary.
  struct Candidate {
    const NamedAction* schema;
    std::size_t first_argument;  // in `arguments_`
  };
  struct Watched {
    Flow::Node difference;
    bool holds_on_boundary;
  };

  void find_candidates();
  void find_candidates(const std::vector<NamedAction>& schemas, std::vector<Join>& joins,
                       std::vector<Candidate>& candidates);
  const NamedAction& bind(const Candidate& candidate);
  Outcome fire_events();
  Outcome test_invariants();
  Outcome test_invariants(OngoingStep& step);
  Outcome end_grace_of_steps();
  bool hold_over_all(const std::vector<Condition>& conditions, bool allows_boundary);
  bool may_hold(const Condition& condition);

  Outcome choose_flow(const std::function<void()>& add_own_watches);
  void build_rates();
  void add_rates();
  void add_rates(const Effect& effect, Gate gate);
  void add_conditional_rates(const Effect& effect, Gate gate);
  void add_rates_if(const std::vector<Condition>& conditions, bool skips_start,
                    const Effect& effect, Gate outer);
  void add_watches();
  void watch(const Condition& condition, Binding& binding, bool switches_rates);
  void watch_over_all(const std::vector<Condition>& conditions);
  void watch_constraints();
  std::uint64_t key_of(const Condition& comparison, const Binding& binding) const;
  std::optional<int> sign_of(const Condition& comparison) const;
  Outcome count_phase();

  const Task& task_;
  World& world_;
  Monitor& monitor_;
  Deadline* deadline_;
  Flow flow_;
  Switches switches_{flow_};
  Comparisons comparisons_;
  Binding binding_{};
  Change change_;

  std::vector<Atom> facts_;
  FactIndex index_;
  std::vector<Join> process_joins_, event_joins_;
  std::vector<Candidate> processes_, events_, firing_;
  std::vector<ObjectId> arguments_;
  bool are_candidates_stale_ = true;

  std::vector<Watched> watched_;
  bool is_on_boundary_ = false;  // the step being tested has needed that to be allowed
  bool has_changed_a_comparison_ = false;
  double burst_start_ = 0;
  std::size_t phases_in_burst_ = 0, phases_in_wait_ = 0;
};

}  // namespace sofai
