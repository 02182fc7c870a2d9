#include "training/trainer.h"

#include <cmath>

#include "support/random.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace sofai {
namespace {

// The memory of gradient sizes is short, since each round brings new examples.
constexpr float kFirstDecay = 0.9, kSecondDecay = 0.98, kEpsilon = 1e-8;
constexpr float kWeightDecay = 0.05;  // small weights carry over better to larger problems
constexpr double kMostGradientNorm =
    1;  // so that one batch with a rare dead end cannot undo the rest
// The mean is over about this share of the steps so far, and over at most this many.
constexpr double kMeanShare = 0.1, kMostMeanSteps = 100;

// The gradients of a sure model are tiny, and x86 is many times slower on subnormal numbers.
class FlushingToZero {
#if defined(__x86_64__)
 public:
  FlushingToZero() { _mm_setcsr(mode_ | kFlushResults | kFlushInputs); }
  ~FlushingToZero() { _mm_setcsr(mode_); }

 private:
  static constexpr unsigned kFlushResults = 0x8000, kFlushInputs = 0x40;

  const unsigned mode_ = _mm_getcsr();
#endif
};

double norm_of(const std::vector<WeightRun>& runs) {
  double squares = 0;
  for (const auto [first, size] : runs) {
    for (std::size_t index = 0; index < size; ++index) squares += first[index] * first[index];
  }
  return std::sqrt(squares);
}

}  // namespace

Trainer::Trainer(const Architecture& architecture, const Encoder::Sizes& sizes, std::uint64_t seed,
                 const Kernel& kernel)
    : sizes(sizes),
      network(empty_network(architecture, sizes)),
      gradient(network),
      first_moments_(network),
      second_moments_(network),
      backpropagation_(network, gradient, sizes, kernel) {
  Random random(seed);
  for (const Weights& weights : weights_of(network, sizes)) {
    for (std::size_t row = 0; row < std::max<std::size_t>(weights.rows, 1); ++row) {
      for (std::size_t column = 0; column < weights.columns; ++column) {
        weights.at(row, column) = weights.centre + weights.spread * (2 * random.fraction() - 1);
      }
    }
  }
  mean = network;
}

double Trainer::differentiate(Span<const Example*> batch, std::size_t exact) {
  [[maybe_unused]] const FlushingToZero flushing;
  const std::vector<WeightRun> runs = runs_of(gradient);
  for (const auto [first, size] : runs) std::fill_n(first, size, 0);
  backpropagation_.transpose_weights();
  double loss = 0;
  for (std::size_t index = 0; index < batch.size(); ++index)
    loss += backpropagation_.add(*batch[index], index < exact);
  const float share = 1.0f / batch.size();
  for (const auto [first, size] : runs) {
    for (std::size_t index = 0; index < size; ++index) first[index] *= share;
  }
  return loss * share;
}

void Trainer::descend(double learning_rate) {
  [[maybe_unused]] const FlushingToZero flushing;
  const std::vector<WeightRun> gradients = runs_of(gradient), weights = runs_of(network),
                               means = runs_of(mean);
  const std::vector<WeightRun> firsts = runs_of(first_moments_), seconds = runs_of(second_moments_);
  const double norm = norm_of(gradients);
  if (!std::isfinite(norm)) return;
  ++steps_;
  const float clipping = norm > kMostGradientNorm ? kMostGradientNorm / norm : 1;
  const float step_size = learning_rate / (1 - std::pow(kFirstDecay, steps_));
  const float second_correction = 1 / (1 - std::pow(kSecondDecay, steps_));
  const float shrinking = 1 - learning_rate * kWeightDecay;
  const float weight_in_mean = 1 / std::clamp(kMeanShare * steps_, 1.0, kMostMeanSteps);
  for (std::size_t run = 0; run < weights.size(); ++run) {
    for (std::size_t index = 0; index < weights[run].size; ++index) {
      const float slope = clipping * gradients[run].first[index];
      float& first = firsts[run].first[index];
      float& second = seconds[run].first[index];
      float& weight = weights[run].first[index];
      float& average = means[run].first[index];
      first += (1 - kFirstDecay) * (slope - first);
      second += (1 - kSecondDecay) * (slope * slope - second);
      weight = shrinking * weight -
               step_size * first / (std::sqrt(second * second_correction) + kEpsilon);
      average += weight_in_mean * (weight - average);
    }
  }
}

}  // namespace sofai
