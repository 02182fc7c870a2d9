// Follows a task's constraints and preferences along the states of a plan. All that it remembers
// is in the marks of the world's state (see pddl/constraint.h).
//
// A state lasts from the happening that brings it about until the next one, and the last state
// lasts for ever. In a task that is not temporal, the state after k steps comes about at time k.
#pragma once

#include "sim/world.h"

namespace sofai {

// It belongs to one thread.
class Monitor {
 public:
  // A set of symbols, in which several may share a bit.
  using Symbols = std::uint64_t;
  static constexpr Symbols kAllSymbols = ~Symbols{0};

  // An instance of a constraint that is not met. Without a constraint, it is a preference of a
  // step.
  struct Violation {
    const Constraint* constraint;
    SymbolId counter;  // kNone if it is a hard one
    std::vector<ObjectId> objects;
    std::optional<double> time;  // nothing if it is only the end of the plan that shows it
  };

  struct Conclusion {
    std::size_t hard = 0, met = 0;  // of the hard constraints
    bool is_broken = false;         // one of them is violated, whatever follows
    double value;                   // of the plan
  };

  Monitor(const Task& task, World& world);

  bool is_active() const { return !task_.constraints.empty() || log; }

  // Call it with the first state.
  void begin(Deadline& deadline);
  // The world's state has come about at `now`, by changes to these symbols.
  void observe(double now, Deadline& deadline, Symbols changed = kAllSymbols);
  // The world's state lasts from `now` to `until`.
  void wait(double now, double until, Deadline& deadline);
  Symbols symbols_changed_by(ActionId action) const { return writes_[action]; }

  // In a task that is not temporal, call these two around each step.
  void before_step(Deadline& deadline) { wait(now_, now_ + 1, deadline); }
  void after_step(Symbols changed, Deadline& deadline);

  // What the plan comes to if it ends in the world's state. It changes no mark.
  Conclusion conclude(Deadline& deadline);
  // Whether a hard constraint is violated whatever follows, since `begin` or before.
  bool has_broken_a_rule() const { return has_broken_a_rule_; }

  // The marks that have changed since `begin`, perhaps more than once.
  std::vector<Atom> changed_marks;
  // If it is set, each violation is added to it.
  std::vector<Violation>* log = nullptr;

 private:
  template <class Visit>
  void each_binding(const std::vector<Variable>& variables, Deadline& deadline, const Visit& visit);
  template <class Test>
  void break_where(const Constraint& constraint, Deadline& deadline, const Test& fails,
                   const std::vector<Condition>& excuses = {});
  bool observe(const Modality& part);
  std::optional<double> fails_while_waiting(const Modality& part, double now, double until);
  bool is_met_at_end(const Modality& part);
  void note_violation(const Constraint& constraint, std::optional<double> time);
  void log_counted_violations();
  bool has(const std::optional<Pattern>& mark) const;
  void set(const std::optional<Pattern>& mark, bool truth);
  void set_value(const Pattern& mark, double value);

  const Task& task_;
  World& world_;
  Binding binding_{};
  double now_ = 0;
  bool has_broken_a_rule_ = false;
  std::vector<Symbols> reads_, writes_;          // by constraint, and by action
  std::vector<std::vector<Condition>> excuses_;  // by constraint
  std::vector<Value> counts_, restored_;         // of violations
};

}  // namespace sofai
