// Which sets of a task's goals can be reached, found by searching for each set alone.
#pragma once

#include <map>

#include "model/task_model.h"
#include "sim/plan.h"

namespace sofai {

using GoalSet = std::vector<std::size_t>;  // places among the task's goals, ascending

// A set of goals that no plan reaches.
struct Conflict {
  GoalSet goals;
  bool is_minimal = false;  // without any one of its goals, the others can be reached
};

// A plan for some of the goals.
struct PartialPlan {
  Plan plan;
  GoalSet met;
};

// Its methods improve their results in place, so that what they have found survives OutOfTime.
class GoalSets {
 public:
  GoalSets(TaskModel& model, Deadline& deadline);

  // Drops goals for as long as the rest is proved to fail: half of them at first, and then ever
  // fewer, as in delta debugging (Zeller and Hildebrandt, IEEE TSE 2002).
  void shrink(Conflict& conflict);
  // Looks for a conflict of fewer goals, where there are few enough sets to try.
  void find_smaller(Conflict& conflict);
  // Gives up one goal of each conflict, until there is a plan for the rest.
  void meet_most_goals(Conflict conflict);

  // The plan that meets the most goals, of all that were found. The empty plan is one of them.
  const PartialPlan& best() const;
  GoalSet all() const;
  // The model of the task with only these goals. It is valid until the next call of any method.
  std::shared_ptr<TaskModel> with_goals(const GoalSet& goals);

 private:
  enum Answer { kReachable, kUnreachable, kUnknown };

  Answer test(const GoalSet& goals);
  void keep(Plan plan);
  bool find_conflict(GoalSet& chosen, std::size_t size, std::size_t& tries_left);

  TaskModel& model_;
  const Task& task_;
  Deadline& deadline_;
  Task part_;
  std::vector<PartialPlan> plans_;
  std::map<GoalSet, Answer> failures_;
};

GoalSet without(const GoalSet& goals, const GoalSet& dropped);

}  // namespace sofai
