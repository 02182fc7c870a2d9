#include "numeric/numeric_novelty.h"

namespace sofai {
namespace {

constexpr std::size_t kMostRowWords = 32, kMostRowLevels = 256;
// Levels are compared in blocks of this many, which a compiler turns into vector instructions.
constexpr std::size_t kLevelsInBlock = 4;
// The table takes at most this much, and at most this part of the memory limit.
constexpr std::size_t kMostTableBytes = std::size_t{64} << 20, kTablePartOfMemory = 16;
constexpr std::size_t kBytesPerRowKey = 48;

std::size_t in_whole_blocks(std::size_t levels) {
  return (levels + kLevelsInBlock - 1) / kLevelsInBlock * kLevelsInBlock;
}

// Raises each of `best` to its level. True if any was below it.
bool raise_levels(Level* __restrict best, const Level* __restrict levels, std::size_t count) {
  Level rises[kLevelsInBlock] = {};
  for (std::size_t block = 0; block < count; block += kLevelsInBlock) {
    for (std::size_t place = 0; place < kLevelsInBlock; ++place) {
      const Level higher = std::max(best[block + place], levels[block + place]);
      rises[place] |= higher ^ best[block + place];
      best[block + place] = higher;
    }
  }
  return std::any_of(std::begin(rises), std::end(rises), [](Level rise) { return rise != 0; });
}

}  // namespace

NumericNovelty::NumericNovelty(const Relaxation& relaxation, bool is_fine, Deadline& deadline)
    : deadline_(deadline),
      is_fine_(is_fine),
      gauges_(relaxation.subgoals, deadline),
      row_words_(std::min(words_for(relaxation.task.facts.size()), kMostRowWords)),
      row_levels_(std::min(in_whole_blocks(gauges_.size()), kMostRowLevels)),
      most_rows_(std::min(kMostTableBytes, MemoryScope::limit() / kTablePartOfMemory) /
                 (kBytesPerRowKey + sizeof(Word) * row_words_ + sizeof(Level) * row_levels_)),
      keys_(deadline),
      seen_facts_(deadline),
      best_levels_(deadline),
      parent_levels_(gauges_.size()),
      levels_(gauges_.size()) {}

void NumericNovelty::set_parent(std::uint64_t partition, const GroundState& parent) {
  parent_partition_ = partition;
  parent_facts_ = parent.bits;
  read_levels(parent, parent_levels_);
}

std::uint32_t NumericNovelty::measure(std::uint64_t partition, const GroundState& state) {
  if (keys_->size() > most_rows_) {
    keys_.emplace(deadline_);
    seen_facts_.clear();
    best_levels_.clear();
  }
  read_levels(state, levels_);
  fold(state);
  const bool has_new_feature = record(scramble(partition, kNone));
  bool has_new_pair = false;
  for (std::size_t word = 0; word < state.bits.size(); ++word) {
    each_bit_of_word<FactId>(state.bits[word] & ~parent_facts_[word], word, [&](FactId fact) {
      has_new_pair |= record(scramble(partition, fact));
    });
  }
  const bool are_all_gained = is_fine_ && partition != parent_partition_;
  for (std::uint64_t gauge = 0; gauge < levels_.size(); ++gauge) {
    if (!are_all_gained && levels_[gauge] <= parent_levels_[gauge]) continue;
    const Level coarse_level = levels_[gauge] / kLevelsInCoarseStep;
    has_new_pair |= record(scramble(partition, (gauge + 1) << 32 | coarse_level));
  }
  return has_new_feature ? 1 : has_new_pair ? 2 : kNotNovel;
}

void NumericNovelty::read_levels(const GroundState& state, std::vector<Level>& levels) const {
  gauges_.read(state.values, levels.data());
  if (is_fine_) return;
  for (Level& level : levels) level -= level % kLevelsInCoarseStep;
}

void NumericNovelty::fold(const GroundState& state) {
  deadline_.tick(8 + state.bits.size() + levels_.size());
  folded_facts_.assign(row_words_, 0);
  for (std::size_t word = 0; word < state.bits.size(); ++word) {
    folded_facts_[word % kMostRowWords] ^= state.bits[word];
  }
  folded_levels_.assign(row_levels_, 0);
  for (std::size_t gauge = 0; gauge < levels_.size(); ++gauge) {
    Level& folded = folded_levels_[gauge % kMostRowLevels];
    folded = static_cast<std::uint32_t>(folded) + levels_[gauge];  // which may wrap around
  }
}

// Whether the state has a fact or a level that no state under this key had.
bool NumericNovelty::record(std::uint64_t key) {
  deadline_.tick(20 + row_words_ / 2 + row_levels_ / kLevelsInBlock);
  const auto [row, is_new] = keys_->insert(key);
  if (is_new) {
    deadline_.tick(40);
    seen_facts_.append(folded_facts_);
    best_levels_.append(folded_levels_);
    return true;
  }
  Word* seen = seen_facts_.begin() + row * row_words_;
  Word unseen = 0;
  for (std::size_t word = 0; word < row_words_; ++word) {
    unseen |= folded_facts_[word] & ~seen[word];
    seen[word] |= folded_facts_[word];
  }
  Level* best = best_levels_.begin() + row * row_levels_;
  return raise_levels(best, folded_levels_.data(), row_levels_) || unseen != 0;
}

}  // namespace sofai
