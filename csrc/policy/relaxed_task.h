// A task's ground form and relaxation, which can be set to any of its lifted states.
#pragma once

#include "ground/coroutine.h"
#include "heuristics/relaxed_planner.h"

namespace sofai {

class RelaxedTask {
 public:
  RelaxedTask(std::unique_ptr<GroundTask> grounded, Resources& resources);

  // Sets `state`, and has the planner explore from there. False if the goal is out of reach.
  bool explore(const State& lifted);

  Resources& resources;
  const std::unique_ptr<GroundTask> ground;
  const Relaxation relaxation;
  RelaxedPlanner planner;
  GroundState state;

 private:
  Transitions transitions_;
  FlatMap<FactId> fact_numbers_;   // by atom
  FlatMap<VariableId> variables_;  // by fluent
  GroundState empty_state_;
};

// Makes a task's RelaxedTask. A large one is made in turns, and is freed in the background.
class RelaxedTaskMaker {
 public:
  static constexpr std::size_t kMostBytes = std::size_t{320} << 20;  // about a million operators

  explicit RelaxedTaskMaker(const Task& task) : task_(task) {}

  // Both give null if the task is too large, or has no plan. After OutOfTime they can be called
  // again. A small task takes well under a millisecond to explore.
  RelaxedTask* if_small(Deadline& deadline);
  RelaxedTask* within(std::size_t bytes, Deadline& deadline);  // a later call can allow more

 private:
  void make_in_turns(std::size_t bytes, std::size_t cap, Deadline& deadline);

  const Task& task_;
  bool has_tried_small_ = false, is_small_ = false;
  Resources own_resources_{Deadline(), 0};
  std::unique_ptr<RelaxedTask> made_at_once_;
  std::optional<Coroutine> making_;
  RelaxedTask* relaxed_ = nullptr;  // which one of those two owns
};

}  // namespace sofai
