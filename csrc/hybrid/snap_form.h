// A sequential task for relaxed plans that guide the search in time. It is no sound relaxation, so
// that it has no plan proves nothing. Atoms keep their numbers.
//
// Its first actions are the starts of the task's actions, and the next are the same actions taken
// whole. Processes, events and timed literals follow as actions, as in ENHSP (Scala, Haslum,
// Thiébaux and Ramírez, ECAI 2016). Change without a fixed duration comes one time unit at a time.
#pragma once

#include "pddl/task.h"
#include "support/deadline.h"

namespace sofai::hybrid {

struct SnapForm {
  Task task;
  std::vector<bool> lets_time_pass;  // by action: whether repeating it only means waiting longer
  std::size_t first_literal = 0;     // among the actions
};

// `is_wanted` says of each constraint whether it is to be part of the goal.
SnapForm snap_form(const Task& task, const std::vector<bool>& is_wanted, Deadline& deadline);

// What an action needs and does at its start, without what reads its duration.
Action start_of(const Action& action, Deadline& deadline);

}  // namespace sofai::hybrid
