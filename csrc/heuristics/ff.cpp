#include "heuristics/ff.h"

namespace sofai {
namespace {

// A state that is short of many supplies gets jumps to only this many of them.
constexpr std::size_t kMostSupplyJumps = 3;

class FFHeuristic : public Heuristic {
 public:
  FFHeuristic(RelaxedPlanner& planner, Span<FactId> goal, Weighting measure, Lookahead* lookahead)
      : planner_(planner), goal_(goal), measure_(measure), lookahead_(lookahead) {}

  double evaluate(const GroundState& state, StateId, StateId) override {
    if (!planner_.plan(state, goal_)) return kDeadEnd;
    return measure_ == Weighting::kSteps ? planner_.length() : planner_.cost();
  }

  bool prefers(OperatorId op) const override { return planner_.uses(op); }

  void add_jumps(const GroundState& state, Rows<OperatorId>& jumps) override {
    if (!lookahead_) return;
    const Span<OperatorId> whole = lookahead_->follow(state, planner_.steps(), goal_);
    const Span<NodeId> supplies = planner_.short_supplies();
    // A plan that is short of supplies wastes them if it is followed to the end. So the jump goes
    // only as far as the first goal, and there are also jumps to each supply.
    const std::size_t to_goal = lookahead_->steps_to_first_goal();
    const std::size_t length = supplies.empty() || to_goal == 0 ? whole.size() : to_goal;
    if (length > 1) jumps.push_back({whole.begin(), length});
    for (std::size_t index = 0; index < std::min(supplies.size(), kMostSupplyJumps); ++index) {
      planner_.plan_for(supplies[index]);
      const Span<OperatorId> to_supply = lookahead_->follow(state, planner_.steps(), goal_);
      if (!to_supply.empty()) jumps.push_back(to_supply);
    }
  }

 private:
  RelaxedPlanner& planner_;
  const Span<FactId> goal_;
  const Weighting measure_;
  Lookahead* const lookahead_;
};

}  // namespace

HeuristicFactory ff(Weighting supporters, Weighting measure) {
  return [=](Scratch& scratch, Span<FactId> goal) {
    return std::make_unique<FFHeuristic>(scratch.planner(supporters), goal, measure, nullptr);
  };
}

HeuristicFactory ff_with_lookahead(Weighting supporters, Weighting measure) {
  return [=](Scratch& scratch, Span<FactId> goal) {
    return std::make_unique<FFHeuristic>(scratch.planner(supporters), goal, measure,
                                         &scratch.lookahead());
  };
}

}  // namespace sofai
