#include "policy/beam.h"

namespace sofai {
namespace {

// A plan this far behind the first in log probability is 400 times less likely to be optimal. It
// is dropped, so that the beam costs no more than greedy decoding where the model is sure.
constexpr double kMostSpread = 6;

}  // namespace

Beam::Beam(Ranker& ranker, std::size_t width, std::size_t bound)
    : Strategy(ranker, ranker.encoder.task.initial),
      width_(width),
      bound_(bound),
      leaves_{{ranker.encoder.task.initial}} {}

void Beam::run() {
  for (; depth_ < bound_ && !leaves_.empty(); ++depth_) {
    for (; leaves_ranked_ < leaves_.size(); ++leaves_ranked_) {
      if (enter_and_stop(leaves_[leaves_ranked_])) return;
      if (depth_ + 1 < bound_) add_candidates(leaves_ranked_);
    }
    choose_next_leaves();

    std::swap(leaves_, next_leaves_);
    next_leaves_.clear();
    candidates_.clear();
    steps_.truncate(0);
    leaves_ranked_ = 0;
    candidates_tried_ = 0;
  }
}

void Beam::add_candidates(std::uint32_t index) {
  const Leaf& leaf = leaves_[index];
  const Plan& moves = moves_from(leaf);
  for (const auto [move, kind, score] : ranker_.rank(moves)) {
    const double log_probability = tree_[leaf.node].log_probability + log_sigmoid(score.optimal);
    const std::uint32_t step = steps_.size();
    candidates_.push_back({log_probability, score.optimal, index, step});
    steps_.add(moves, move);
  }
}

void Beam::choose_next_leaves() {
  const auto is_likelier = [](const Candidate& first, const Candidate& second) {
    return first.log_probability > second.log_probability;
  };
  std::stable_sort(candidates_.begin(), candidates_.end(), is_likelier);
  for (; candidates_tried_ < candidates_.size(); ++candidates_tried_) {
    const Candidate& candidate = candidates_[candidates_tried_];
    if (next_leaves_.size() == width_) return;
    if (!next_leaves_.empty()) {
      const double best = tree_[next_leaves_[0].node].log_probability;
      if (candidate.log_probability < best - kMostSpread) return;
    }
    const Leaf& from = leaves_[candidate.leaf];
    successors_.enter(from.state);
    Leaf next;
    if (tree_.extend(from, steps_, candidate.step, candidate.logit, next)) {
      next_leaves_.push_back(std::move(next));
    }
  }
}

}  // namespace sofai
