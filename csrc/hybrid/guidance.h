// How far a state of the search in time is from the goal, by a relaxed plan of the snap form.
#pragma once

#include "hybrid/simulator.h"
#include "hybrid/snap_form.h"
#include "model/task_model.h"
#include "relaxation/relaxed_planner.h"

namespace sofai::hybrid {

struct Estimate {
  double distance;  // in steps, where a longer wait counts for a little more
  double gap;       // likewise, but by how far the comparisons that are needed are from holding
  std::uint64_t region;  // a hash of the facts and comparisons that hold
};

class Guidance {
 public:
  // `is_wanted` is by constraint.
  Guidance(const Task& task, const std::vector<bool>& is_wanted, Deadline& deadline);

  // Any seed but 0 changes which of several equal relaxed plans is chosen. Call it first.
  void reseed(std::uint64_t seed);

  // `ahead` is where `now` gets by letting its steps run. What holds in either is taken to hold.
  // Nothing if the goal seems out of reach.
  std::optional<Estimate> estimate(const Snapshot& now, const Snapshot& ahead);
  // Whether the latest relaxed plan has this step.
  bool prefers(ActionId action, Span<ObjectId> arguments) const;

 private:
  double gap_of_comparisons() const;
  double deficit_of(FactId comparison, const GroundState& state) const;
  void set_state(const State& state, GroundState& ground);
  void assume_steps_end(const Snapshot& snapshot);
  FactId fact_of(const Pattern& atom, bool negated) const;

  const Task& task_;
  Deadline& deadline_;
  const SnapForm form_;
  const std::vector<bool> is_continuous_;
  std::unique_ptr<const GroundModel> model_;  // null if the goal is out of reach
  std::optional<Transitions> transitions_;
  std::optional<RelaxedPlanner> planner_;
  FlatMap<FactId> facts_;
  FlatMap<VariableId> variables_;
  std::vector<FactId> negations_, comparisons_, goal_;
  GroundState state_, other_state_;
  Binding binding_{};
  FlatMap<char> preferred_;  // by the hash of a step
};

}  // namespace sofai::hybrid
