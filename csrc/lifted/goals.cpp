#include "lifted/goals.h"

namespace sofai::lifted {

OpenGoals::OpenGoals(Cursor& cursor) : cursor_(cursor) {
  const Task& task = cursor.task;
  for (std::uint32_t number = 0; number < task.goals.size(); ++number) {
    const Condition& goal = task.goals[number];
    if (goal.kind != Condition::kAtom || goal.atom.source != Source::kFluent) {
      formulas_.push_back(number);
      continue;
    }
    wishes_[goal.atom.base] += goal.negated ? -1 : 1;
    open_at_first_ += task.initial_set.contains(goal.atom.base) == goal.negated;
  }
}

std::uint32_t OpenGoals::count() {
  int open = open_at_first_;
  for (const Atom atom : cursor_.difference().facts) open += rise_by(atom, cursor_.has(atom));
  for (const std::uint32_t goal : formulas_) open += !cursor_.meets_goal(goal);
  return open;
}

int OpenGoals::rise_by(const Change& change) const {
  int rise = 0;
  for (const Atom atom : change.adds) rise += rise_by(atom, true);
  for (const Atom atom : change.deletes) rise += rise_by(atom, false);
  return rise;
}

int OpenGoals::rise_by(Atom atom, bool new_truth) const {
  const int* wishes = wishes_.find(atom);
  if (!wishes) return 0;
  return new_truth ? -*wishes : *wishes;
}

}  // namespace sofai::lifted
