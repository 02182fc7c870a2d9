// One state with its facts indexed. It finds the steps that apply there, and it answers quantified
// conditions by joins, where a World would try every object. It belongs to one thread.
#pragma once

#include <deque>

#include "sim/join.h"
#include "sim/world.h"

namespace sofai {

class Matcher {
 public:
  Matcher(const Task& task, Deadline& deadline);

  void set_deadline(Deadline& deadline);

  // The state must stay alive and unchanged.
  void load(const State& state);
  // Goes on from there. Each add must be false so far, and each delete true.
  void commit(const Change& change);

  bool holds(const Condition& condition, Binding& binding) {
    return condition.kind < Condition::kAnd ? world.holds(condition, binding)
                                            : holds_compound(condition, binding);
  }
  bool holds(const std::vector<Condition>& conditions, Binding& binding);

  Join join_for(const Query& query) { return Join(task_, query, index_, *deadline_); }
  // Binds an action's parameters in each way that makes it applicable, until found() returns true.
  // `join` must be for its precondition.
  template <class Found>
  bool each_step(ActionId action, const Join& join, Binding& binding, const Found& found) {
    deadline_->tick(2);
    const auto test = [&](const Condition& condition) { return holds(condition, binding); };
    return join.run(index_, binding, *deadline_, test, [&] {
      const bool fails =
          is_numeric_[action] && !world.predict(task_.actions[action], binding, trial_);
      return !fails && found();
    });
  }

  World world;

 private:
  bool holds_compound(const Condition& condition, Binding& binding);

  const Task& task_;
  Deadline* deadline_;
  FactIndex index_;
  std::vector<bool> is_numeric_;  // by action: whether its effects can fail
  Change trial_;
  std::deque<Join> quantifiers_;           // each is made on first use
  FlatMap<const Join*> quantifier_joins_;  // by the condition's address
};

}  // namespace sofai
