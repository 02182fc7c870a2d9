// Relaxed plans from any lifted state of a grounded task.
#pragma once

#include "model/task_model.h"

namespace sofai {

class RelaxedTask {
 public:
  RelaxedTask(const GroundModel& model, Deadline& deadline);

  // Sets `state`, and has the planner explore from there. False if the goal is out of reach.
  bool explore(const State& lifted);

  const GroundTask& ground;
  const Relaxation& relaxation;
  RelaxedPlanner planner;
  GroundState state;

 private:
  Deadline& deadline_;
  Transitions transitions_;
  FlatMap<FactId> fact_numbers_;   // by atom
  FlatMap<VariableId> variables_;  // by fluent
  GroundState empty_state_;
};

}  // namespace sofai
