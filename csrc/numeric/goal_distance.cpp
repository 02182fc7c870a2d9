#include "numeric/goal_distance.h"

namespace sofai {
namespace {

constexpr double kFurthest = 1e12;
// An errand that is done must outweigh the way to the next. It counts this many times as much as
// the longest way at the start.
constexpr double kErrandFactor = 4;

// The goals that are atoms, and false at the start, are errands. Only the way to the nearest one
// counts, since a sum would be least somewhere in between them all.
class GoalDistance : public Heuristic {
 public:
  GoalDistance(Scratch& scratch, Span<FactId> goal, Deficits deficits)
      : graph_(scratch.relaxation),
        deficits_(deficits),
        deadline_(scratch.deadline),
        subgoal_of_(deadline_, graph_.node_count, kNone),
        largest_gains_(deadline_, graph_.subgoals.size(), 0),
        supporters_(deadline_) {
    index_relaxation();
    const GroundState& start = scratch.initial_state();
    for (const FactId fact : goal) {
      const bool is_errand = scratch.task.facts[fact].is_set_by_effects() && !start.has(fact);
      (is_errand ? errands_ : other_goals_).push_back(fact);
      if (is_errand) errand_weight_ = std::max(errand_weight_, kErrandFactor * way_to(fact, start));
    }
  }

  double evaluate(const GroundState& state, StateId, StateId) override {
    deadline_.tick(errands_.size() + other_goals_.size());
    double sum = 0;
    for (const FactId fact : other_goals_) {
      if (state.has(fact)) continue;
      const double deficit = deficit_in_steps(fact, state);
      sum += deficits_ == Deficits::kSquared && deficit > 0 ? deficit * deficit : 1 + deficit;
      sum += way_to(fact, state);
    }
    std::optional<double> nearest;
    for (const FactId fact : errands_) {
      if (state.has(fact)) continue;
      sum += errand_weight_;
      nearest = std::min(nearest.value_or(kFurthest), way_to(fact, state));
    }
    return sum + nearest.value_or(0);
  }

 private:
  void index_relaxation() {
    for (std::uint32_t subgoal = 0; subgoal < graph_.subgoals.size(); ++subgoal) {
      subgoal_of_[graph_.subgoals[subgoal].node] = subgoal;
    }
    for (const RelaxedId id : graph_.operators.ids()) {
      deadline_.tick(1 + graph_.achievers[id].size());
      for (const Achiever& achiever : graph_.achievers[id]) {
        double& largest = largest_gains_[achiever.subgoal];
        largest = std::fmax(largest, achiever.gain);  // which passes over an undefined gain
      }
    }
    supporters_.group(graph_.task.facts.size(), deadline_, [&](auto put) {
      for (const RelaxedId id : graph_.operators.ids()) {
        for (const FactId fact : graph_.effects[id]) put(fact, id);
      }
    });
  }

  // For a fact that is false. It is 0 unless the fact is a comparison.
  double deficit_in_steps(FactId fact, const GroundState& state) const {
    const std::uint32_t subgoal = subgoal_of_[fact];
    if (subgoal == kNone) return 0;
    const double deficit = -graph_.subgoals.surplus(subgoal, state.values, deadline_);
    if (!(deficit > 0)) return 0;
    const double gain = largest_gains_[subgoal] > 0 ? largest_gains_[subgoal] : 1;
    return std::min(deficit / gain, kFurthest);
  }

  // The distance to the conditions of the nearest step or axiom that adds a fact.
  double way_to(FactId fact, const GroundState& state) const {
    std::optional<double> least;
    for (const RelaxedId id : supporters_[fact]) {
      deadline_.tick(2 + graph_.conditions[id].size());
      double sum = 0;
      for (const NodeId node : graph_.conditions[id]) {
        const FactId condition = graph_.task.fact_of(node);
        assert(condition != kNone);
        if (!state.has(condition)) sum += 1 + deficit_in_steps(condition, state);
      }
      least = std::min(least.value_or(sum), sum);
    }
    return least.value_or(0);
  }

  const Relaxation& graph_;
  const Deficits deficits_;
  Deadline& deadline_;
  Buffer<std::uint32_t, NodeId> subgoal_of_;
  Buffer<double> largest_gains_;  // by subgoal, of the effects whose gain is constant
  Rows<RelaxedId, FactId> supporters_;
  std::vector<FactId> errands_, other_goals_;
  double errand_weight_ = 1;
};

}  // namespace

HeuristicFactory goal_distance(Deficits deficits) {
  return [=](Scratch& scratch, Span<FactId> goal) {
    return std::make_unique<GoalDistance>(scratch, goal, deficits);
  };
}

}  // namespace sofai
