// Object fluents that a durative step holds from its start to its end.
//
// A drive makes (loc ?t) undefined at its start, and assigns it at its end. If every other
// assignment needs the fluent to have some value, none can come in between. The end then knows the
// old value, and is plain STRIPS. The same goes for a constant, such as `busy`, in place of
// `undefined`. Any other assignment at an end must delete every value.
#pragma once

#include <map>

#include "pddl/effect_guards.h"

namespace sofai {

// The reader leaves it to this class to delete the old value of such an assignment.
inline bool may_end_a_hold(const ObjectAssignment& assignment) {
  return assignment.moment() == Moment::kEnd && assignment.is_unconditional() && assignment.value &&
         !assignment.old_value;
}

class HoldFinder {
 public:
  // Call it for each action, process and event.
  void note(Action& action, const std::vector<ObjectAssignment>& assignments, Deadline& deadline);
  // Call it once the types have their members.
  void finish(Task& task, Deadline& deadline) const;

 private:
  struct Fluent {
    bool may_be_disturbed = false;
    std::set<ObjectId> held_values;
    // The old values that assignments need: these objects, or any of these types.
    std::set<ObjectId> needed_values;
    std::set<TypeId> needed_types;
  };

  std::map<SymbolId, Fluent> fluents_;
};

// A timed value can come in between after all, and so can news about a running step's fluent. This
// gives the task with ends that allow for it.
Task allowing_for_broken_holds(Task task, Deadline& deadline);

}  // namespace sofai
