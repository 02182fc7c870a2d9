// Ranks a state's moves by a model.
#pragma once

#include <random>

#include "policy/model.h"

namespace sofai {

struct RankedMove {
  std::uint32_t move;  // its place among the encoder's moves
  const Hint* hint;    // of the best of its kinds, or null
  Score score;
};

// The logarithm of the probability that a logit stands for.
double log_sigmoid(double logit);

// It belongs to one thread. After OutOfTime it can be used again.
class Ranker {
 public:
  // `task`, `model` and `deadline` must outlive it. `shape` must have the model's fingerprint.
  Ranker(const Task& task, const Shape& shape, const Model& model, Deadline& deadline,
         std::shared_ptr<TaskModel> task_model = nullptr)
      : encoder(task, shape, model.layout, deadline, std::move(task_model)),
        deadline(deadline),
        has_dead_ends(model.decoder_settings.has_dead_ends),
        scorer_(model.scorer_for(encoder, deadline)) {}

  // The best few of the `moves` that the encoder found last, the best first. The result is valid
  // until the next call. With `wear`, by object, a score falls by the mean over the arguments.
  const std::vector<RankedMove>& rank(const Plan& moves, Span<float> wear = {});
  // From now on, scores get Gumbel noise of this scale, which makes the best move a sample.
  void set_temperature(double temperature, std::uint64_t seed);

  std::size_t passes() const { return passes_; }
  double multiply_adds() const { return scorer_->multiply_adds; }

  Encoder encoder;
  Deadline& deadline;
  const bool has_dead_ends;  // as far as the model knows

 private:
  Score with_noise(Score score);

  std::unique_ptr<Scorer> scorer_;
  std::size_t passes_ = 0;
  std::vector<Score> scores_;  // by kind of move
  std::vector<RankedMove> ranking_;
  double temperature_ = 0;
  std::minstd_rand random_;
};

}  // namespace sofai
