// A temporal relaxed planning graph (Smith and Weld, 1999; Coles, Fox, Long and Smith, 2008): the
// earliest time of each fact, if facts are never lost to steps. They are lost to timed literals, so
// a step that misses its last window gives nothing.
#pragma once

#include "overlap/snap_plan.h"

namespace sofai::overlap {

class RelaxedGraph {
 public:
  // Which plans it must not rule out.
  enum class Scope {
    kLikely,     // those in which a step takes time if it can
    kPlanned,    // all that the search can find
    kTolerated,  // all that a validator accepts at a default tolerance
    kNominal,    // the same, but with the times as they are written
  };

  // What an exploration is for.
  enum class Goal {
    kEarliestGoal,
    kEarliestTimes,  // of all nodes
  };

  // Nodes are the facts, and then those of steps and items. A rule gives some for others.
  struct Rule {
    enum Kind : std::uint8_t { kStart, kEnd, kStartEffect, kEndEffect, kDerivation, kTimedLiteral };

    bool is_of_step() const { return kind <= kEndEffect; }
    bool is_at_end() const { return kind == kEnd || kind == kEndEffect; }
    TimedStepId step() const { return TimedStepId(subject); }

    Kind kind;
    std::uint32_t subject;  // a step, a fact or an item
    std::uint32_t change;   // which of that item's timed literals
  };

  // A literal that only timed literals make true, and for how long a rule needs it.
  struct WindowNeed {
    FactId fact;
    double length;
  };
  // A rule that was ready at `time`, which is too late for one of its windows.
  struct Miss {
    std::uint32_t rule;
    double time;
    WindowNeed need;
  };

  RelaxedGraph(const SnapModel& model, Scope scope, Deadline& deadline);

  // Goes on from a plan, until the goal is reached and all running steps have ended. False if that
  // never happens.
  bool explore(const SnapPlan& plan, Goal goal);

  // The rest is about the latest exploration.
  bool is_reached(std::uint32_t node) const { return times_[node] != Deadline::kNever; }
  double time_of(std::uint32_t node) const { return times_[node]; }
  double time_of_goal() const;  // without the goals that timed literals can meet
  // The rule that gave it first, or kNone if it was there from the beginning.
  std::uint32_t supporter(std::uint32_t node) const { return supporters_[node]; }
  double time_of_rule(std::uint32_t rule) const { return rule_times_[rule]; }
  const std::vector<Miss>& misses() const { return misses_; }

  std::uint32_t node_count() const { return times_.size(); }
  bool is_fact(std::uint32_t node) const { return node < first_step_node_; }
  // The step has started, and has taken its least duration.
  std::uint32_t due_node(TimedStepId step) const { return first_step_node_ + step; }
  // kNone for a step that is left out. That of its end comes next.
  std::uint32_t start_rule(TimedStepId step) const { return start_rules_[step]; }
  double duration(TimedStepId step) const {
    return std::max(model_.traits[step].least_duration - slack_, 0.0);
  }
  bool takes_time(TimedStepId step) const;

  Buffer<Rule> rules;
  Rows<std::uint32_t> needs, gives;  // by rule
  // By step: a time before which the caller knows that it cannot start. Empty for none.
  std::vector<double> floors;

 private:
  struct Arrival {
    bool operator<(const Arrival& other) const { return time > other.time; }

    double time;
    std::uint32_t node;
  };

  // The item has been raised, or lowered. Those of an atom are an add and a delete.
  std::uint32_t change_node(ItemId item, bool is_up) const {
    return first_change_node_ + 2 * item + is_up;
  }

  // In relaxed_rules.cpp.
  void add_derivations();
  void add_step(TimedStepId id);
  void add_timed_literals();
  void need(FactId fact, double length);
  void give_change(ItemId item, bool is_up);
  void give_effect(EffectId effect);
  void add_rule(Rule rule);

  void begin(const SnapPlan& plan);
  void reach(std::uint32_t node, double time, std::uint32_t rule);
  void fire(std::uint32_t rule, double time);
  double next_window(WindowNeed need, double time) const;
  bool have_running_steps_ended() const;

  const SnapModel& model_;
  const TimedTask& task_;
  const Scope scope_;
  const double slack_;  // by which a duration or a window may be off
  Deadline& deadline_;
  const std::uint32_t first_step_node_, first_change_node_;
  Buffer<std::uint32_t> start_rules_;
  Rows<WindowNeed> windows_;       // by rule
  Rows<std::uint32_t> consumers_;  // by node
  Buffer<std::uint32_t> need_counts_, free_rules_;
  Buffer<bool> is_watched_, is_goal_;  // by node

  // Of the rule that is being added.
  std::vector<std::uint32_t> new_needs_, new_gives_;
  std::vector<WindowNeed> new_windows_;

  const SnapPlan* plan_ = nullptr;
  Buffer<double> times_, rule_times_;
  Buffer<std::uint32_t> supporters_, open_needs_;
  Heap<Arrival> arrivals_;
  std::vector<Miss> misses_;
};

}  // namespace sofai::overlap
