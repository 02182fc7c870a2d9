// Trains a new network with AdamW (Loshchilov and Hutter, ICLR 2019). It also keeps a running mean
// of the weights (Polyak and Juditsky, 1992), which makes a good model at any moment.
#pragma once

#include "training/backpropagation.h"
#include "training/weights.h"

namespace sofai {

// It belongs to one thread at a time.
class Trainer {
 public:
  Trainer(const Architecture& architecture, const Encoder::Sizes& sizes, std::uint64_t seed,
          const Kernel& kernel);

  // Sets `gradient` to that of the mean loss, which it returns. The first `exact` examples have
  // exact labels.
  double differentiate(Span<const Example*> batch, std::size_t exact);
  // Moves the weights against `gradient`.
  void descend(double learning_rate);

  const Encoder::Sizes sizes;
  Network network, gradient, mean;

 private:
  Network first_moments_, second_moments_;
  Backpropagation backpropagation_;
  std::size_t steps_ = 0;
};

}  // namespace sofai
