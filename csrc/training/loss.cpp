#include "training/loss.h"

#include <cmath>

#include "policy/ranker.h"

namespace sofai {
namespace {

constexpr double kDeadEndWeight =
    20;  // a step into a dead end is this much worse than a wasted one
// The ranking picks the move. The probabilities only give the confidence, and whether a move is
// lasting only orders the optimal ones, so both weigh less.
constexpr double kCalibrationWeight = 0.3, kLastingWeight = 0.3 * kCalibrationWeight;
// Scores further than this below the best count as this far, so that no sum is 0.
constexpr double kLowestLogOdds = -600;

double cross_entropy(double logit, double target, double weight, float& gradient) {
  const double log_probability = log_sigmoid(logit);
  gradient += weight * (std::exp(log_probability) - target);
  return weight * ((1 - target) * logit - log_probability);
}

}  // namespace

// Under a softmax over the moves, good / total is the probability of an optimal move, and
// safe / total that of one which avoids dead ends.
double loss_of(Span<Score> scores, Span<Label> labels, bool is_exact,
               std::vector<Score>& gradient) {
  double best = scores[0].optimal;
  for (const Score score : scores) best = std::max<double>(best, score.optimal);
  std::vector<double> odds;
  double total = 0, good = 0, safe = 0;
  for (std::size_t kind = 0; kind < scores.size(); ++kind) {
    odds.push_back(std::exp(std::max(scores[kind].optimal - best, kLowestLogOdds)));
    total += odds[kind];
    good += odds[kind] * labels[kind].optimal;
    safe += odds[kind] * (1 - labels[kind].fatal);
  }
  double loss = std::log(total / good) + kDeadEndWeight * std::log(total / safe);
  gradient.assign(scores.size(), {0, 0});
  for (std::size_t kind = 0; kind < scores.size(); ++kind) {
    const Label label = labels[kind];
    const double ranking = 1 / total - label.optimal / good;
    const double safety = 1 / total - (1 - label.fatal) / safe;
    gradient[kind].optimal = odds[kind] * (ranking + kDeadEndWeight * safety);
    if (is_exact)
      loss += cross_entropy(scores[kind].optimal, label.optimal, kCalibrationWeight,
                            gradient[kind].optimal);
    if (label.lasting == Label::kUnknown) continue;
    loss +=
        cross_entropy(scores[kind].lasting, label.lasting, kLastingWeight, gradient[kind].lasting);
  }
  return loss;
}

}  // namespace sofai
