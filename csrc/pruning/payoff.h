#pragma once

#include <cstdint>

namespace sofai {

// Switches a pruning method off while it prunes too little. It gets further trials, ever more
// rarely, since a method may pay only deep in the search.
class Payoff {
 public:
  explicit Payoff(double least_pruned_part) : least_pruned_part_(least_pruned_part) {}

  // Whether to use the method this time.
  bool is_due() {
    if (pause_ == 0) return true;
    --pause_;
    return false;
  }

  // After each use.
  void note(std::size_t candidates, std::size_t pruned) {
    candidates_ += candidates;
    pruned_ += pruned;
    total_pruned_ += pruned;
    if (++uses_ % kUsesPerTrial != 0) return;
    if (pruned_ < least_pruned_part_ * candidates_) pause_ = kPausePerUse * (uses_ + paused_);
    paused_ += pause_;
    candidates_ *= kMemory;
    pruned_ *= kMemory;
  }

  std::uint64_t total_pruned() const { return total_pruned_; }

 private:
  static constexpr std::uint64_t kUsesPerTrial = 200, kPausePerUse = 2;
  static constexpr double kMemory = 0.9;  // the weight of the trials before the last

  const double least_pruned_part_;
  double candidates_ = 0, pruned_ = 0;
  std::uint64_t uses_ = 0, paused_ = 0, pause_ = 0, total_pruned_ = 0;
};

}  // namespace sofai
