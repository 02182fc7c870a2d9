// A compact Plansformer, ready to run. It never changes, so threads can share it.
#pragma once

#include <functional>
#include <memory>

#include "policy/kernel.h"
#include "policy/network.h"
#include "policy/scorer.h"

namespace sofai {

// What training found out about a model and its domain.
struct DecoderSettings {
  // `advice` is 0 where that did not help, 1 where it did, and 2 where it was needed. With dead
  // ends, every single step asks for it, so less is affordable.
  static DecoderSettings of_card(bool has_dead_ends, int advice) {
    if (advice == 1)
      return {has_dead_ends, has_dead_ends ? AdviceDemand::kIfCheap : AdviceDemand::kIfAffordable};
    return {has_dead_ends, advice == 0 ? AdviceDemand::kNone : AdviceDemand::kEvenIfDear};
  }

  bool has_dead_ends;
  AdviceDemand advice;  // for its first try
};

class Model {
 public:
  // Runs the model's ONNX graph elsewhere, and writes one score for each kind of move.
  using Runtime = std::function<void(const Encoding&, const Encoder::Sizes&, std::vector<Score>&)>;

  // A model that runs on our kernel.
  Model(Layout layout, DecoderSettings decoder_settings, Network network, const Kernel& kernel)
      : layout(std::move(layout)),
        decoder_settings(decoder_settings),
        network_(std::move(network)),
        kernel_(&kernel) {}
  // A model that runs on ONNX Runtime.
  Model(Layout layout, DecoderSettings decoder_settings, Runtime runtime)
      : layout(std::move(layout)),
        decoder_settings(decoder_settings),
        runtime_(std::move(runtime)) {}

  // The model and both arguments must outlive the scorer.
  std::unique_ptr<Scorer> scorer_for(Encoder& encoder, Deadline& deadline) const;

  const Layout layout;
  const DecoderSettings decoder_settings;

 private:
  Network network_;
  const Kernel* kernel_ = nullptr;
  Runtime runtime_;
};

}  // namespace sofai
