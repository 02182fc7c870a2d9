#pragma once

#include "sim/join.h"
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
    const auto test = [&](const Condition& condition) { return world_.holds(condition, binding_); };
    for (const ActionId id : Ids<ActionId>(joins_.size())) {
      const Action& action = task_.actions[id];
      deadline_->tick(2);
      joins_[id].allowed = allowed;
      const auto facts_of = [&](const Symbol& symbol) { return atoms_of(symbol, state_->facts); };
      joins_[id].run(facts_of, {}, binding_, *deadline_, test, [&] {
        if (is_numeric_[id] && !world_.predict(action, binding_, change_)) return;
        visit(id, Span<ObjectId>(binding_.data(), action.parameters.size()));
      });
    }
  }
  std::size_t satisfied_goals() { return world_.satisfied_goals(); }
  bool is_goal() { return world_.holds(task_.goals, binding_); }
  const State& state() const { return *state_; }
  World& world() { return world_; }

  // Applies an applicable action, and returns its cost.
  double apply(const Plan& actions, std::size_t index, State& next);
  bool is_applicable(const Plan& actions, std::size_t index);

  const StepCosts costs;

 private:
  const Task& task_;
  Deadline* deadline_;
  const State* state_ = nullptr;
  World world_;
  std::vector<Join> joins_;
  std::vector<bool> is_numeric_;  // by action: whether its effects can fail
  Plan applicable_;
  Change change_;
  Binding binding_{};
};

}  // namespace sofai
