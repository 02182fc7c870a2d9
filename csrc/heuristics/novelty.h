// How new a state is among those of its partition (Lipovetzky and Geffner, "Best-First Width
// Search", AAAI 2017): 1 if it has a fact that none of them had, 2 if it has such a pair of facts,
// and otherwise 3.
//
// Only pairs with a fact that the last step added are looked at, since the parent had all others.
// Each such fact has a row of the facts that it has been seen with, so one test is a few word
// operations. Large tasks fold their facts into a shorter row, and a full table is emptied. Both
// can only misjudge a state, and no search drops a state for its novelty.
#pragma once

#include "ground/ground_task.h"

namespace sofai {

class Novelty {
 public:
  static constexpr std::uint32_t kNotNovel = 3;

  Novelty(const GroundTask& task, Deadline& deadline);

  // Also records the state.
  std::uint32_t measure(std::uint64_t partition, const GroundState& parent,
                        const GroundState& state);

 private:
  std::uint32_t record(std::uint64_t key, const Word* facts);

  const GroundTask& task_;
  Deadline& deadline_;
  std::size_t words_, most_rows_;
  std::optional<Interner<std::uint64_t>> keys_;
  Buffer<Word> rows_, folded_;
};

}  // namespace sofai
