// One worker's tools for a ground task: whatever must be written to in order to apply operators or
// make relaxed plans. All of their work ticks that worker's clock.
#pragma once

#include "model/task_model.h"
#include "relaxation/lookahead.h"

namespace sofai {

class Scratch {
 public:
  // The model must be grounded. Any `seed` but 0 varies the relaxed plans.
  Scratch(TaskModel& model, std::uint64_t seed, Deadline& deadline, std::size_t& expansions);
  Scratch(const Scratch&) = delete;

  const GroundState& initial_state() const { return ground_.index.initial_state; }
  std::int64_t work() const { return deadline.ticks(); }

  // Each is made on first use. A planner's results last until its next call.
  RelaxedPlanner& planner(Weighting weighting);
  Lookahead& lookahead();

  // From now on, the operators and the states that these rule out are left out.
  void prune_with(const Mutexes& mutexes);
  bool is_known_dead_end(const GroundState& state) const {
    const Mutexes* mutexes = transitions.mutexes;
    return mutexes && mutexes->finds_dead_ends() && mutexes->is_dead_end(state, deadline);
  }

  // The cost of a path from the initial state. Nothing if it is not a plan.
  std::optional<double> cost_of_plan(const Path& path);
  // What a path may cost, as `advance` counts it, to beat a plan of this cost. Where steps can
  // lower the cost, there is no such bound.
  double bound_from(double plan_cost) const;
  // Applies an operator. Its cost includes any rise in the metric's final value.
  std::optional<double> advance(OperatorId op, GroundState& state);

  TaskModel& model;
  const GroundTask& task;
  const Relaxation& relaxation;
  const std::uint64_t seed;
  Deadline& deadline;
  Transitions transitions;
  std::size_t& expansions;

 private:
  const GroundModel& ground_;
  std::optional<RelaxedPlanner> planners_[2];  // by weighting
  std::optional<Lookahead> lookahead_;
};

}  // namespace sofai
