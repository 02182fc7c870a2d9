#include "policy/guided_search.h"

#include <cmath>

namespace sofai {
namespace {

// Prices are in units of the logarithm of a step's rank. A goal outweighs one step of the lowest
// rank, so the search goes on from its best state, but it returns to earlier ones when stuck.
constexpr float kPricePerGoal = 4;
// Above 1, the search prefers a second choice near the start to an ever longer walk.
constexpr float kPricePerLogDepth = 1.5;
// The search runs where the model has failed, so its logits count for little, and only so far.
constexpr float kPricePerLogit = 0.25;
constexpr float kMostLogits = 8;
// A fast solver leaves the machine's memory to the slow ones.
constexpr std::size_t kMemoryCap = std::size_t{128} << 20;

}  // namespace

GuidedSearch::GuidedSearch(Ranker& ranker, Plan prefix, std::size_t most_passes)
    : Strategy(ranker, ranker.encoder.task.initial),
      prefix_(std::move(prefix)),
      most_passes_(most_passes),
      bytes_before_(MemoryScope::used()),
      states_(endless_),
      leaf_{ranker.encoder.task.initial} {}

float GuidedSearch::price_of(const Progress& progress, float surprise) {
  return surprise + kPricePerLogDepth * std::log1p(progress.depth) - kPricePerGoal * progress.goals;
}

void GuidedSearch::run() {
  successors_.enter(leaf_.state);
  if (!has_followed_prefix_) follow_prefix();
  while (true) {
    if (leaf_to_add_) {
      add_leaf_as_node();
      node_to_expand_ = nodes_.size() - 1;
    }
    if (node_to_expand_ != kNone && !tree_.solved()) expand_leaf();
    if (should_stop()) return;
    take_cheapest_entry();
  }
}

void GuidedSearch::follow_prefix() {
  while (true) {
    if (leaf_to_add_) {
      add_leaf_as_node();
      const std::uint32_t node = nodes_.size() - 1;
      open_.push({price_of(nodes_[node].progress, 0), 0, 0, node, kNone});
    }
    const std::size_t step = tree_[leaf_.node].depth;
    if (step == prefix_.size() || !tree_.extend(leaf_, prefix_, step, /*logit=*/0, next_)) break;
    std::swap(leaf_, next_);
    leaf_to_add_ = nodes_.back().progress;
  }
  has_followed_prefix_ = true;
}

bool GuidedSearch::should_stop() {
  if (best_ != tree_.best()) {
    best_ = tree_.best();
    last_pass_ = ranker_.passes() + most_passes_;
  }
  return open_.empty() || tree_.solved() || ranker_.passes() >= last_pass_;
}

// Moves the leaf to the state that the entry stands for, if that is still to be expanded.
void GuidedSearch::take_cheapest_entry() {
  const Entry entry = open_.top();
  const Node& node = nodes_[entry.node];
  states_.unpack(node.state, leaf_.state);
  leaf_.node = node.in_tree;
  successors_.enter(leaf_.state);
  if (entry.step == kNone) {
    node_to_expand_ = entry.node;
  } else if (tree_.extend(leaf_, steps_, entry.step, entry.logit, next_)) {
    std::swap(leaf_, next_);
    leaf_to_add_ = Progress{node.progress.goals, node.progress.depth + 1, entry.surprise};
  }
  open_.pop();
}

void GuidedSearch::add_leaf_as_node() {
  const std::uint32_t goals = tree_.enter(leaf_);
  const Progress progress = goals > leaf_to_add_->goals ? Progress{goals} : *leaf_to_add_;
  if (MemoryScope::used() > bytes_before_ + kMemoryCap) throw std::bad_alloc();
  nodes_.push_back({leaf_.node, states_.insert(leaf_.state).first, progress});
  leaf_to_add_.reset();
}

void GuidedSearch::expand_leaf() {
  const Progress progress = nodes_[node_to_expand_].progress;
  const Plan& moves = moves_from(leaf_);
  const std::vector<RankedMove>& ranking = ranker_.rank(moves);
  for (std::size_t rank = 0; rank < ranking.size(); ++rank) {
    const float logit = ranking[rank].score.optimal;
    const float shortfall = std::min(ranking[0].score.optimal - logit, kMostLogits);
    const float surprise = progress.surprise + std::log1p(rank) + kPricePerLogit * shortfall;
    const std::uint32_t step = steps_.size();
    open_.push({price_of(progress, surprise), surprise, logit, node_to_expand_, step});
    steps_.add(moves, ranking[rank].move);
  }
  node_to_expand_ = kNone;
}

}  // namespace sofai
