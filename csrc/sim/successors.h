#pragma once

#include "sim/matcher.h"
#include "sim/plan.h"
#include "sim/step_costs.h"

namespace sofai {

// Applicable actions and the states that they lead to. It belongs to one thread.
class Successors {
 public:
  Successors(const Task& task, Deadline& deadline);

  void set_deadline(Deadline& deadline);

  // Sets the state that the calls below refer to. It must stay alive and unchanged.
  void enter(const State& state);
  // The applicable actions, in a fixed order. The result is valid until the next call. With
  // `allowed`, which is indexed by object, only the objects that it marks are used as arguments.
  const Plan& applicable(const char* allowed = nullptr);
  // Calls visit(action, arguments) on each in turn, without storing them.
  template <class Visit>
  void each_applicable(const char* allowed, const Visit& visit) {
    for (const ActionId id : Ids<ActionId>(joins_.size())) {
      joins_[id].allowed = allowed;
      matcher_.each_step(id, joins_[id], binding_, [&] {
        visit(id, Span<ObjectId>(binding_.data(), task_.actions[id].parameters.size()));
        return false;
      });
    }
  }
  std::size_t satisfied_goals() { return matcher_.world.satisfied_goals(); }
  bool is_goal() { return matcher_.holds(task_.goals, binding_); }
  const State& state() const { return *state_; }
  World& world() { return matcher_.world; }

  // Applies an applicable action, and returns its cost.
  double apply(const Plan& actions, std::size_t index, State& next);
  bool is_applicable(const Plan& actions, std::size_t index);

  const StepCosts costs;

 private:
  const Task& task_;
  Deadline* deadline_;
  const State* state_ = nullptr;
  Matcher matcher_;
  std::vector<Join> joins_;
  Plan applicable_;
  Change change_;
  Binding binding_{};
};

}  // namespace sofai
