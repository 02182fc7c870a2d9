// One state of a task that is not grounded. A step changes few of a large task's facts, so states
// are stored, compared and entered by how they differ from the initial one.
#pragma once

#include "sim/matcher.h"
#include "sim/plan.h"

namespace sofai::lifted {

// The atoms whose truth is not the initial one, and the fluents whose value is not.
using Difference = State;

class Cursor {
 public:
  // It starts in the initial state.
  Cursor(const Task& task, Deadline& deadline);

  const Difference& difference() const { return difference_; }
  State whole_state() const;
  bool has(Atom fact) const { return matcher.world.has(fact); }
  bool meets_goal(std::uint32_t goal) {
    if (task.goals[goal].kind == Condition::kCompare) deadline_.tick(8);
    return matcher.holds(task.goals[goal], binding_);
  }

  void move_to(const Difference& other);
  // Takes a step if it applies and changes anything.
  bool try_step(ActionId action, Span<ObjectId> arguments);
  void take(const Plan& steps);
  // What a step would change: it adds only false atoms, and deletes only true ones. The result
  // lasts until the next call. Null if the effects fail or change nothing.
  const Change* change_of(const Action& action, Binding& binding);

  const Task& task;
  Matcher matcher;

 private:
  void note_values(const std::vector<Value>& new_values);

  Deadline& deadline_;
  Difference difference_;
  Change change_;
  std::vector<Atom> flips_, merged_;
  std::vector<Value> merged_values_;
  Binding binding_{};
};

inline void append(Plan& plan, const Plan& more) {
  for (std::size_t step = 0; step < more.size(); ++step) plan.add(more, step);
}

// The parameters that no effect mentions. Steps that differ only in those do the same.
Slots witnesses_of(const Action& action);

}  // namespace sofai::lifted
