#pragma once

#include "ground/ground_task.h"

namespace sofai {

// Hashes the facts that effects set. States that differ only in their numbers have one hash, and
// the steps between two such states are a loop.
class FactHasher {
 public:
  FactHasher(const GroundTask& task, Deadline& deadline)
      : deadline_(deadline), mask_(words_for(task.facts.size())) {
    for (const FactId fact : task.facts.ids()) {
      deadline.tick();
      if (task.facts[fact].is_set_by_effects()) set_bit(mask_.data(), fact);
    }
  }

  std::uint64_t hash(const GroundState& state) const {
    deadline_.tick(mask_.size());
    std::uint64_t hash = 0;
    for (std::size_t word = 0; word < mask_.size(); ++word) {
      hash = mix(hash, state.bits[word] & mask_[word]);
    }
    return hash;
  }

 private:
  Deadline& deadline_;
  std::vector<Word> mask_;
};

}  // namespace sofai
