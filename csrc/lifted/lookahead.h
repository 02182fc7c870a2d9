// Follows a relaxed plan in the real task, for as far as that goes (Vidal, ICAPS 2004). A step that
// does not apply gives way to any applicable one with the same purpose.
#pragma once

#include "datalog/relaxed_plan.h"
#include "lifted/achievers.h"
#include "lifted/cursor.h"

namespace sofai::lifted {

class Lookahead {
 public:
  Lookahead(Cursor& cursor, Deadline& deadline);

  // Moves the cursor on, and returns the steps that it took.
  Plan follow(const datalog::RelaxedPlan& plan);

 private:
  bool take_step_for(datalog::RelaxedPlan::Purpose purpose, Plan& taken);

  Cursor& cursor_;
  Deadline& deadline_;
  const Achievers achievers_;
  std::vector<std::optional<Join>> joins_;  // by achiever; each is made on first use
  Binding binding_{};
};

}  // namespace sofai::lifted
