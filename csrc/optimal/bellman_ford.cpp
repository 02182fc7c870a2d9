#include "optimal/bellman_ford.h"

#include "heuristics/ff.h"

namespace sofai {
namespace {

// The cost of a state on or after a cycle that lowers the cost.
constexpr double kEverCheaper = -std::numeric_limits<double>::infinity();

}  // namespace

BellmanFord::BellmanFord(Scratch& scratch)
    : scratch_(scratch),
      space_(scratch),
      relaxed_(ff(Weighting::kSteps, Weighting::kSteps)(scratch, scratch.task.goal)),
      nodes_(space_.new_table()),
      round_(scratch.deadline, nodes_.size(), kStartState),
      next_round_(scratch.deadline),
      is_waiting_(scratch.deadline, nodes_.size(), true) {}

Search::Outcome BellmanFord::step() {
  if (round_.empty()) round_.swap(next_round_);
  if (round_.empty()) return kExhausted;
  const StateId id = round_.pop_back();
  is_waiting_[id] = false;
  space_.visit(nodes_.state(id));
  if (space_.is_dead_end() ||
      relaxed_->evaluate(space_.state(), kNone, kNone) == Heuristic::kDeadEnd) {
    return kSearching;
  }
  expand(id);
  if (!space_.is_goal()) return kSearching;
  const double cost = nodes_.node(id).cost, rest = scratch_.transitions.final_cost(space_.state());
  if (cost == kEverCheaper && std::isfinite(rest)) return kGaveUp;
  if (std::isnan(cost + rest) || !can_win(cost + rest)) return kSearching;
  cost_to_beat = cost + rest;
  path_ = space_.path_to(id, nodes_);
  return kFound;
}

void BellmanFord::expand(StateId id) {
  const Span<PrunedSpace::Step> steps = space_.expand(nodes_);
  for (std::uint32_t index = 0; index < steps.size(); ++index) {
    NodeTable::Node node{nodes_.node(id).cost + steps[index].cost, id, steps[index].op};
    const auto [next, is_new] = nodes_.insert(index, node);
    if (is_new) {
      is_waiting_.push_back(false);
    } else {
      const NodeTable::Node known = nodes_.node(next);
      if (!is_cheaper(node.cost, known.cost)) continue;
      if (nodes_.is_on_path(next, id)) node = {kEverCheaper, known.parent, known.op};
      nodes_.set_node(next, node);
    }
    if (!std::exchange(is_waiting_[next], true)) next_round_.push_back(next);
  }
}

}  // namespace sofai
