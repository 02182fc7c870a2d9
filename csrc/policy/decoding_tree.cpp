#include "policy/decoding_tree.h"

#include <cmath>

#include "policy/ranker.h"

namespace sofai {

DecodingTree::DecodingTree(const Task& task, Successors& successors, const State& root,
                           Span<ObjectId> focus)
    : task_(task),
      successors_(successors),
      root_focus_(focus.begin(), focus.end()),
      nodes_{{kNone, 0, 0, 0}} {
  seen_[key_of(hash_of(root))] = true;
}

std::size_t DecodingTree::enter(const Leaf& leaf) {
  successors_.enter(leaf.state);
  const std::size_t goals = successors_.satisfied_goals();
  if (goals > most_goals_) {
    most_goals_ = goals;
    best_ = leaf.node;
  }
  return goals;
}

bool DecodingTree::extend(const Leaf& from, const Plan& moves, std::size_t index, double logit,
                          Leaf& to) {
  successors_.apply(moves, index, to.state);
  char& is_seen = seen_[key_of(hash_of(to.state))];
  if (is_seen) return false;
  is_seen = true;
  const Node parent = nodes_[from.node];
  const double log_probability = log_sigmoid(logit);
  to.node = nodes_.size();
  nodes_.push_back({from.node, parent.depth + 1, parent.probability_sum + std::exp(log_probability),
                    parent.log_probability + log_probability});
  steps_.add(moves, index);
  return true;
}

bool DecodingTree::has_seen(const State& state) const { return seen_.find(key_of(hash_of(state))); }

Span<ObjectId> DecodingTree::focus(NodeNumber node) const {
  return node == 0 ? root_focus_ : steps_.arguments(node - 1);
}

Plan DecodingTree::plan_to(NodeNumber node) const {
  std::vector<NodeNumber> path;
  for (; node != 0; node = nodes_[node].parent) path.push_back(node);
  Plan plan;
  for (auto next = path.rbegin(); next != path.rend(); ++next) plan.add(steps_, *next - 1);
  return plan;
}

Rollout DecodingTree::best_rollout() const {
  const Node& best = nodes_[best_];
  Rollout rollout;
  rollout.plan = plan_to(best_);
  rollout.solved = solved();
  rollout.goals_met = most_goals_;
  rollout.progress = solved() ? 1 : static_cast<double>(most_goals_) / task_.goals.size();
  const double mean_probability = best.depth == 0 ? 1 : best.probability_sum / best.depth;
  rollout.confidence = rollout.progress * mean_probability;
  return rollout;
}

}  // namespace sofai
