// The durations of the steps in a plan of a temporal task's one-step form.
//
// That form gives a step such as charging its longest duration. Here each of those is cut back to
// what the rest of the plan needs.
#pragma once

#include "sim/plan.h"
#include "sim/world.h"
#include "temporal/durations.h"

namespace sofai {

// It belongs to one thread.
class PlanDurations {
 public:
  // `task` is the temporal one. Both must outlive this.
  PlanDurations(const Task& task, Deadline& deadline);

  // One for each step, and NaN for one that has none.
  std::vector<double> of(const Plan& plan);
  // The longest of a step in the initial state, or NaN.
  double at_first(ActionId action, const Binding& binding);

  // Whether a step's duration depends on the state, or on later steps.
  bool vary() const { return vary_; }

 private:
  // What becomes of the rest of a plan.
  struct Outcome {
    std::size_t faults = 0;  // conditions and goals that do not hold
    double cost = 0;
  };

  double planned(const World& world, ActionId action, const Binding& binding) const;
  double needed(const Plan& plan, std::size_t index, double longest, double precision);
  Outcome outcome(const Plan& plan, std::size_t first, double duration, std::size_t most_faults);
  std::size_t take(World& world, const Action& action, Binding& binding, double duration,
                   bool checks);

  const Task& task_;
  Deadline& deadline_;
  std::vector<PlannedDuration> durations_;  // by action
  bool vary_ = false;
  World world_, trial_;
  bool is_in_initial_state_ = true;
  Change change_;
};

}  // namespace sofai
