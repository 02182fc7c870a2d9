// How new a state is among those of its partition, where numbers count by their gauges: 1 if it has
// a fact that none of them had or a higher level than any, 2 if that is so among those that share
// one of its facts or levels, and otherwise 3. A new value alone is not novel, since there is no
// end to those. This follows Chen and Thiébaux ("Novelty Heuristics, Multi-Queue Search, and
// Portfolios for Numeric Planning", SoCS 2024) and the planner Panino of IPC 2026.
//
// As in heuristics/novelty.h, only pairs with something that the last move gained are looked at,
// large tasks are folded into shorter rows, and a full table is emptied.
#pragma once

#include "numeric/gauges.h"
#include "relaxation/relaxation.h"

namespace sofai {

class NumericNovelty {
 public:
  static constexpr std::uint32_t kNotNovel = 3;

  // If it `is_fine`, a gain of 1% in a number counts, and all levels of a state count as gained
  // when it enters a partition. Otherwise it takes a gain of about 20%.
  NumericNovelty(const Relaxation& relaxation, bool is_fine, Deadline& deadline);

  // The states that are measured next are successors of this one.
  void set_parent(std::uint64_t partition, const GroundState& parent);
  // Also records the state.
  std::uint32_t measure(std::uint64_t partition, const GroundState& state);

 private:
  void read_levels(const GroundState& state, std::vector<Level>& levels) const;
  void fold(const GroundState& state);
  bool record(std::uint64_t key);

  Deadline& deadline_;
  const bool is_fine_;
  const Gauges gauges_;
  const std::size_t row_words_, row_levels_, most_rows_;
  // Each key has a row of the facts that were seen with it, and one of the highest levels.
  std::optional<KeyNumbers> keys_;
  Buffer<Word> seen_facts_;
  Buffer<Level> best_levels_;
  std::uint64_t parent_partition_ = 0;
  std::vector<Word> parent_facts_, folded_facts_;
  std::vector<Level> parent_levels_, levels_, folded_levels_;
};

}  // namespace sofai
