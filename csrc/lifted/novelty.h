// How new a state is among those of its partition (Lipovetzky and Geffner, AAAI 2017), where the
// atoms have no dense numbers: 1 if the last step added an atom that none had added, 2 if that atom
// is beside a change that it has not been beside, and otherwise 3.
//
// A state's changes are hashed into a short row of bits, and a full table is emptied. Both can only
// misjudge a state, and no search drops a state for its novelty.
#pragma once

#include "ground/storage.h"
#include "lifted/cursor.h"
#include "support/bits.h"

namespace sofai::lifted {

class Novelty {
 public:
  static constexpr std::uint32_t kNotNovel = 3;

  explicit Novelty(Deadline& deadline);

  void set_parent(const Difference& parent);
  // Of the state that `change` makes of the parent, which it also records.
  std::uint32_t measure(std::uint64_t partition, const Change& change);

 private:
  static constexpr std::size_t kWords = 8;
  using Row = std::array<Word, kWords>;

  static void flip(Row& row, Atom atom);
  std::uint32_t record(std::uint64_t key, const Row& changes);

  Deadline& deadline_;
  Row parent_{};
  std::optional<KeyNumbers> keys_;  // of a partition with an atom
  Buffer<Row> rows_;
};

}  // namespace sofai::lifted
