// What `sofai check` finds beyond the parser's warnings.
#pragma once

#include "ground/storage.h"
#include "pddl/places.h"

namespace sofai {

class TaskModel;

struct Survey {
  std::vector<Finding> warnings, notes;
  // What this problem suggests of the domain, though another problem may show it to be meant.
  std::vector<Finding> domain_notes, idle_actions;
  bool goals_are_in_doubt = false;  // so that a search for mutexes is worth its time
};

// Adds what follows from the text alone.
void find_unused(const Task& task, Deadline& deadline, Survey& survey);

// Adds forgotten deletes, and initial facts that the actions would never let hold together.
void find_broken_groups(const Task& task, Deadline& deadline, Survey& survey);

// Adds goals that mutexes rule out. That can take much longer than grounding.
void find_excluded_goals(TaskModel& model, Deadline& deadline, Survey& survey);

// Adds what follows from the reachable facts and steps, which takes about as long as grounding.
void find_unreachable(const Task& task, Deadline& deadline, Survey& survey);

// Adds a goal that cannot be reached in time.
void find_missed_deadlines(const Task& temporal, Deadline& deadline, Survey& survey);

}  // namespace sofai
