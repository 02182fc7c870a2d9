#include "search/astar.h"

namespace sofai {

AStar::AStar(SearchContext& context)
    : context_(context),
      is_monotone_(context.task.numbers->is_monotone),
      start_cost_(context.transitions.final_cost(context.initial_state())),
      heuristic_(context.relaxation, context.transitions, context.resources),
      tree_(context.task, !is_monotone_, context.resources),
      estimates_(context.resources),
      open_(context.resources),
      applicable_(context.resources) {
  reach(context.initial_state(), {{kNone, kNone}, 0});
}

Search::Outcome AStar::step() {
  if (next_successor_ < applicable_.size()) {
    reach_next_successor();
    return kSearching;
  }
  if (open_.empty()) return kExhausted;
  context_.resources.deadline.tick(32);
  std::pop_heap(open_.begin(), open_.end());
  const Entry entry = open_.pop_back();
  const double cost = tree_[entry.id].cost;
  if (cost + entry.h < entry.f) return kSearching;  // a cheaper way to it has been found since
  if (is_monotone_) {
    lower_bound_ = std::max(lower_bound_, start_cost_ + entry.f);
    if (cost_to_beat && !is_cheaper(lower_bound_, *cost_to_beat)) return kExhausted;
  }
  tree_.states.unpack(entry.id, state_);
  const bool is_goal = state_.has_all(context_.task.goal);
  if (!is_goal || !is_monotone_) expand(entry.id);
  if (!is_goal) return kSearching;
  const double total =
      cost + (is_monotone_ ? start_cost_ : context_.transitions.final_cost(state_));
  if (cost_to_beat && !is_cheaper(total, *cost_to_beat)) return kSearching;
  cost_to_beat = total;
  found_ = entry.id;
  return kFound;
}

void AStar::expand(StateId id) {
  ++context_.expansions;
  context_.transitions.applicable(state_, applicable_);
  expanded_ = id;
  next_successor_ = 0;
}

// One estimate can take milliseconds, so each successor gets a step of its own.
void AStar::reach_next_successor() {
  const OperatorId op = applicable_[next_successor_++];
  successor_ = state_;
  const std::optional<double> cost =
      is_monotone_ ? context_.advance(op, successor_) : context_.transitions.apply(op, successor_);
  if (cost) reach(successor_, {{expanded_, op}, tree_[expanded_].cost + *cost});
}

void AStar::reach(const GroundState& state, SearchSpace::Node node) {
  const auto [id, is_new] = tree_.insert(state, node);
  if (is_new) {
    const bool is_dead_end = context_.is_known_dead_end(state);
    estimates_.push_back(is_dead_end ? Heuristic::kDeadEnd
                                     : heuristic_.evaluate(state, id, node.edge.parent));
  } else if (is_cheaper(node.cost, tree_[id].cost)) {
    tree_[id] = node;
  } else {
    return;
  }
  const double estimate = estimates_[id];
  if (estimate == Heuristic::kDeadEnd) return;
  open_.push_back({node.cost + estimate, estimate, id});
  std::push_heap(open_.begin(), open_.end());
}

}  // namespace sofai
