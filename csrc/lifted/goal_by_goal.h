// Plans for a large task one goal at a time, the nearest first, and grounds only what that goal
// needs. It first follows the goal's relaxed plans. If that is not enough, it searches the part of
// the task that has their objects, and then wider parts. It is not complete, and proves nothing.
#pragma once

#include "lifted/goal_order.h"
#include "lifted/lookahead.h"
#include "lifted/progress.h"
#include "lifted/task_part.h"

namespace sofai::lifted {

class GoalByGoal {
 public:
  // `settings` are for the search of a part.
  GoalByGoal(const Task& task, BestFirstSearch::Settings settings,
             std::shared_ptr<MemoryBudget> memory, Progress progress, Deadline& deadline);

  // Nothing if it gives up.
  std::optional<Plan> find_plan();

 private:
  using Goal = std::uint32_t;  // a place among the task's goals

  // The steps for one goal.
  struct Leg {
    Goal goal;
    Plan steps;
  };

  // Steps from relaxed plans that meet a goal.
  struct Walk {
    Plan steps;
    std::size_t relaxed_plans;
    bool keeps_goals;
  };

  Goal attempt();
  std::vector<Goal> sort_goals();
  Goal nearest_of(const std::vector<Goal>& goals);
  bool explore(Span<Goal> goals);
  std::optional<Plan> plan_for(Goal goal);
  std::optional<Walk> follow_relaxed_plans(Goal goal);
  std::optional<Plan> search_ever_wider_parts(Goal goal);
  TaskPart::Result search_part(Goal goal, bool keeps_goals, double effort);
  std::size_t first_undone_leg();
  bool has_kept_goals();
  void go_back_to(std::size_t leg);

  const Task& task_;
  const BestFirstSearch::Settings settings_;
  const Progress progress_;
  Deadline& deadline_;
  Cursor cursor_;
  const GoalOrder order_;
  std::optional<datalog::Exploration> exploration_;  // until it runs out of memory
  std::optional<datalog::RelaxedPlan> relaxed_plan_;
  Lookahead lookahead_;
  TaskPart part_;

  std::size_t attempts_ = 0;
  double effort_ = 1;               // multiplies the limits on work
  std::vector<Goal> urgent_goals_;  // each has ended an attempt; the latest is first
  bool is_stuck_ = false;           // no wider part could help with the last goal

  // Of this attempt.
  std::vector<Leg> legs_;
  std::vector<Goal> kept_goals_;         // they hold, as do all that they await
  std::vector<std::uint32_t> setbacks_;  // by goal: how often it has undone others
  bool can_explore_ = true;
  bool is_explored_ = false;  // whether the last exploration is from the cursor's state
};

}  // namespace sofai::lifted
