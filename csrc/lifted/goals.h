#pragma once

#include "lifted/cursor.h"

namespace sofai::lifted {

// Counts the goals that a state lacks. Those that are literals are counted from what has changed.
class OpenGoals {
 public:
  explicit OpenGoals(Cursor& cursor);

  // In the cursor's state.
  std::uint32_t count();
  // How many more of the literals are open after this change.
  int rise_by(const Change& change) const;

 private:
  int rise_by(Atom atom, bool new_truth) const;

  Cursor& cursor_;
  FlatMap<int> wishes_;  // by atom: the goals that want it true, less those that want it false
  int open_at_first_ = 0;
  std::vector<std::uint32_t> formulas_;  // the other goals
};

}  // namespace sofai::lifted
