#include "relaxation/relaxed_planner.h"

namespace sofai {
namespace {

// Each round follows a chain of production one link further. The limit also ends cycles.
constexpr int kReplenishingRounds = 4;

}  // namespace

RelaxedPlanner::RelaxedPlanner(const Relaxation& relaxation, Weighting weighting,
                               std::uint64_t seed, Deadline& deadline)
    : costs(relaxation, weighting, seed, deadline),
      graph_(relaxation),
      task_(relaxation.task),
      deadline_(deadline),
      steps_(deadline),
      place_of_(deadline, task_.operator_count(), kNone),
      is_needed_(deadline, relaxation.node_count, false),
      needed_(deadline),
      goals_(deadline),
      short_supplies_(deadline),
      stack_(deadline) {}

bool RelaxedPlanner::plan(const GroundState& state, Span<FactId> goal) {
  clear();
  short_supplies_.clear();
  if (!costs.explore(state, goal)) return false;
  goals_.clear();
  for (const FactId fact : goal) {
    if (!state.has(fact)) goals_.push_back(fact);
  }
  deadline_.tick(8 * goals_.size());
  std::sort(goals_.begin(), goals_.end(), [&](NodeId a, NodeId b) {
    return std::pair(costs[a].cost, a) < std::pair(costs[b].cost, b);
  });
  start_from(state);
  for (const NodeId node : goals_) support(node);
  if (!graph_.subgoals.supplies().empty()) replenish();
  return true;
}

void RelaxedPlanner::plan_for(NodeId node) {
  assert(costs[node].cost != kNone);
  clear();
  support(node);
}

void RelaxedPlanner::clear() {
  for (const RelaxedStep& step : steps_) place_of_[step.op] = kNone;
  for (const NodeId node : needed_) is_needed_[node] = false;
  steps_.clear();
  needed_.clear();
  stack_.clear();
  assumptions_ = 0;
}

// A depth-first walk that adds each supporter after those of its conditions.
void RelaxedPlanner::support(NodeId root) {
  begin_support(root);
  while (!stack_.empty()) {
    deadline_.tick(3);
    Frame& frame = stack_.back();
    const Span<NodeId> conditions = graph_.conditions[costs[frame.node].supporter];
    if (frame.next_condition < conditions.size()) {
      begin_support(conditions[frame.next_condition++]);
      continue;
    }
    const NodeId node = stack_.pop_back().node;
    add_step(node, costs.repetitions(node));
  }
}

// Each node is supported once, however many steps need it.
void RelaxedPlanner::begin_support(NodeId node) {
  if (is_needed_[node]) return;
  needed_.push_back(node);
  is_needed_[node] = true;
  if (costs[node].supporter != kNone) stack_.push_back({node, 0});
}

void RelaxedPlanner::add_step(NodeId node, std::uint32_t repetitions) {
  const RelaxedId supporter = costs[node].supporter;
  const OperatorId op = graph_.operators[supporter].op;
  if (op == kNone) {
    assumptions_ += graph_.conditions[supporter].empty();
    return;
  }
  if (place_of_[op] == kNone) {
    steps_.push_back({op, 0, node});
    place_of_[op] = steps_.size() - 1;
  }
  RelaxedStep& step = steps_[place_of_[op]];
  if (repetitions <= step.repetitions) return;
  count_changes(step, repetitions - step.repetitions);
  step.repetitions = repetitions;
}

// Adds up what the plan does to each variable. An assignment counts as bringing its whole amount,
// since the plan can put it where the supply has run down.
void RelaxedPlanner::count_changes(const RelaxedStep& step, std::uint32_t repetitions) {
  for (const GroundUpdate& update : task_.updates[task_.first_effect(step.op)]) {
    deadline_.tick(3);
    const double amount = repetitions * task_.numbers->value(update.amount, start_values_);
    if (update.kind == Update::kDecrease) {
      final_values_[update.variable] -= amount;
    } else if (update.kind <= Update::kIncrease) {
      final_values_[update.variable] += amount;
    }
  }
}

void RelaxedPlanner::replenish() {
  const Subgoals& subgoals = graph_.subgoals;
  for (int round = 0; round < kReplenishingRounds; ++round) {
    bool has_grown = false;
    for (const std::uint32_t supply : subgoals.supplies()) {
      const NodeId node = subgoals[supply].node;
      const RelaxedId supporter = costs[node].supporter;
      const double shortfall = -subgoals.surplus(supply, final_values_, deadline_);
      if (supporter == kNone || !(shortfall > tolerance_between(0, 0))) continue;
      const OperatorId op = graph_.operators[supporter].op;
      const std::uint32_t planned = uses(op) ? steps_[place_of_[op]].repetitions : 0;
      if (!is_needed_[node]) short_supplies_.push_back(node);
      support(node);
      add_step(node, planned + 1);
      const double gain = subgoals.surplus(supply, final_values_, deadline_) + shortfall;
      if (gain > 0)
        add_step(node, planned + AdditiveCosts::repetitions_for(shortfall, gain, false));
      has_grown = true;
    }
    if (!has_grown) return;
  }
}

double RelaxedPlanner::length() const {
  double length = assumptions_;
  for (const RelaxedStep& step : steps_) length += step.repetitions;
  return length;
}

double RelaxedPlanner::cost() const {
  double cost = 0;
  for (const RelaxedStep& step : steps_) cost += step.repetitions * task_.least_cost(step.op);
  return cost + length() * costs.cost_per_weight();
}

}  // namespace sofai
