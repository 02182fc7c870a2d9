#include "search/astar.h"

namespace sofai {
namespace {

// The cost of a state on or after a cycle that lowers the cost.
constexpr double kEverCheaper = -std::numeric_limits<double>::infinity();

}  // namespace

AStar::AStar(Scratch& scratch, const HeuristicFactory& heuristic)
    : scratch_(scratch),
      numbers_(*scratch.task.numbers),
      start_cost_(scratch.transitions.final_cost(scratch.initial_state())),
      heuristic_(heuristic(scratch, scratch.task.goal)),
      tree_(scratch.task, !numbers_.is_monotone && !numbers_.metric_weights, scratch.deadline),
      estimates_(scratch.deadline),
      open_(scratch.deadline),
      applicable_(scratch.deadline) {
  reach(scratch.initial_state(), {{kNone, kNone}, 0});
}

Search::Outcome AStar::step() {
  if (next_successor_ < applicable_.size()) {
    reach_next_successor();
    return kSearching;
  }
  if (open_.empty()) return kExhausted;
  scratch_.deadline.tick(32);
  const Entry entry = open_.pop();
  const double cost = tree_[entry.id].cost;
  if (cost + entry.h < entry.f) return kSearching;  // a cheaper way to it has been found since
  if (numbers_.is_monotone) {
    lower_bound_ = std::max(lower_bound_, start_cost_ + entry.f);
    if (cost_to_beat && !is_cheaper(lower_bound_, *cost_to_beat)) return kExhausted;
  }
  tree_.states.unpack(entry.id, state_);
  const bool is_goal = state_.has_all(scratch_.task.goal);
  if (!is_goal || !numbers_.is_monotone) expand(entry.id);
  if (!is_goal) return kSearching;
  const double rest = numbers_.is_monotone ? start_cost_ : scratch_.transitions.final_cost(state_);
  if (cost == kEverCheaper && std::isfinite(rest)) return kGaveUp;
  const double total = cost + rest;
  if (std::isnan(total) || (cost_to_beat && !is_cheaper(total, *cost_to_beat))) return kSearching;
  cost_to_beat = total;
  found_ = entry.id;
  return kFound;
}

void AStar::expand(StateId id) {
  ++scratch_.expansions;
  scratch_.transitions.applicable(state_, applicable_);
  expanded_ = id;
  next_successor_ = 0;
}

// One estimate can take milliseconds, so each successor gets a step of its own.
void AStar::reach_next_successor() {
  const OperatorId op = applicable_[next_successor_++];
  successor_ = state_;
  const std::optional<double> cost = apply(op, successor_);
  if (cost) reach(successor_, {{expanded_, op}, tree_[expanded_].cost + *cost});
}

// What the metric's own variables add goes into the step's cost, unless the states keep them.
std::optional<double> AStar::apply(OperatorId op, GroundState& state) {
  if (numbers_.is_monotone) return scratch_.advance(op, state);
  std::optional<double> cost = scratch_.transitions.apply(op, state);
  if (!cost || !numbers_.metric_weights) return cost;
  for (std::size_t index = 0; index < numbers_.metric_variables.size(); ++index) {
    const VariableId variable = numbers_.metric_variables[index];
    const double change = state.values[variable] - numbers_.initial_values[variable];
    *cost += (*numbers_.metric_weights)[index] * change;
  }
  return cost;
}

void AStar::reach(const GroundState& state, SearchSpace::Node node) {
  const auto [id, is_new] = tree_.insert(state, node);
  if (is_new) {
    const bool is_dead_end = scratch_.is_known_dead_end(state);
    estimates_.push_back(is_dead_end ? Heuristic::kDeadEnd
                                     : heuristic_->evaluate(state, id, node.edge.parent));
  } else if (!is_cheaper(node.cost, tree_[id].cost)) {
    return;
  } else if (!numbers_.is_monotone && tree_.is_on_path(id, node.edge.parent, scratch_.deadline)) {
    tree_[id].cost = kEverCheaper;
  } else {
    tree_[id] = node;
  }
  const double estimate = estimates_[id];
  if (estimate != Heuristic::kDeadEnd) open_.push({tree_[id].cost + estimate, estimate, id});
}

}  // namespace sofai
