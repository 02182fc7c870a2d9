#include "policy/ranker.h"

#include <cmath>

namespace sofai {
namespace {

// A model that ranks the right move lower than this is no guide to it, and sorting costs time.
constexpr std::size_t kMostRanked = 32;

// A lambda, because a sort inlines that and not a pointer to a function.
constexpr auto is_better = [](const RankedMove& first, const RankedMove& second) {
  if (first.score.optimal == second.score.optimal) return first.move < second.move;
  return first.score.optimal > second.score.optimal;
};

}  // namespace

double log_sigmoid(double logit) {
  return std::min(logit, 0.0) - std::log1p(std::exp(-std::abs(logit)));
}

const std::vector<RankedMove>& Ranker::rank(const Plan& moves, Span<float> wear) {
  ranking_.clear();
  if (moves.size() == 0) return ranking_;
  scorer_->score(scores_);
  ++passes_;
  for (const Score score : scores_) {
    if (!std::isfinite(score.optimal) || !std::isfinite(score.lasting)) {
      throw std::runtime_error("the model gave a score that is not finite");
    }
  }

  ranking_.resize(moves.size());
  for (std::uint32_t move = 0; move < moves.size(); ++move) {
    deadline.tick(2);
    const Span<std::uint32_t> kinds = encoder.kinds_of(move);
    std::size_t best = 0;
    for (std::size_t index = 1; index < kinds.size(); ++index) {
      if (scores_[kinds[index]].optimal > scores_[kinds[best]].optimal) best = index;
    }
    Score score = scores_[kinds[best]];
    if (!wear.empty()) {
      const Span<ObjectId> objects = moves.arguments(move);
      for (const ObjectId object : objects) score.optimal -= wear[object] / objects.size();
    }
    ranking_[move] = {move, encoder.hints_of(move)[best],
                      temperature_ > 0 ? with_noise(score) : score};
  }
  if (ranking_.size() > kMostRanked) {
    std::nth_element(ranking_.begin(), ranking_.begin() + kMostRanked, ranking_.end(), is_better);
    ranking_.resize(kMostRanked);
  }
  std::sort(ranking_.begin(), ranking_.end(), is_better);
  return ranking_;
}

void Ranker::set_temperature(double temperature, std::uint64_t seed) {
  temperature_ = temperature;
  random_.seed(seed);
}

// A sampled move is never called lasting, so that each step is drawn anew.
Score Ranker::with_noise(Score score) {
  const double uniform = random_() / (random_.max() + 1.0);
  const double gumbel = -std::log(-std::log(uniform));
  return {static_cast<float>(score.optimal + temperature_ * gumbel), 0};
}

}  // namespace sofai
