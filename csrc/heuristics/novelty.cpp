#include "heuristics/novelty.h"

namespace sofai {
namespace {

constexpr std::size_t kMostWordsInRow = 64;
// The table takes at most this much, and at most this part of the memory limit.
constexpr std::size_t kMostBytes = std::size_t{128} << 20, kPartOfMemory = 8;
constexpr std::size_t kBytesPerKey = 40;

}  // namespace

Novelty::Novelty(const GroundTask& task, Deadline& deadline)
    : task_(task),
      deadline_(deadline),
      words_(std::min(words_for(task.facts.size()), kMostWordsInRow)),
      most_rows_(std::min(kMostBytes, MemoryScope::limit() / kPartOfMemory) /
                 (kBytesPerKey + sizeof(Word) * words_)),
      keys_(deadline),
      rows_(deadline),
      folded_(deadline, words_, 0) {}

std::uint32_t Novelty::measure(std::uint64_t partition, const GroundState& parent,
                               const GroundState& state) {
  deadline_.tick(4 + state.bits.size() / 2);
  if (keys_->size() > most_rows_) {
    keys_.emplace(deadline_);
    rows_.clear();
  }
  const Word* facts = state.bits.data();
  if (state.bits.size() > words_) {
    std::fill(folded_.begin(), folded_.end(), 0);
    for (std::size_t word = 0; word < state.bits.size(); ++word) {
      folded_[word % kMostWordsInRow] ^= state.bits[word];
    }
    facts = folded_.begin();
  }
  std::uint32_t novelty = kNotNovel;
  for (std::size_t word = 0; word < state.bits.size(); ++word) {
    each_bit_of_word<FactId>(state.bits[word] & ~parent.bits[word], word, [&](FactId fact) {
      novelty = std::min(novelty, record(scramble(partition, fact), facts));
    });
  }
  // A variable's new value is a fact too. There is no end to those, so it counts only as a pair.
  for (const VariableId variable : task_.numbers->state_variables) {
    const std::uint64_t value = bits_of(state.values[variable]);
    if (value == bits_of(parent.values[variable])) continue;
    const std::uint64_t key = scramble(scramble(partition, ~std::uint64_t{variable}), value);
    novelty = std::min(novelty, std::max<std::uint32_t>(2, record(key, facts)));
  }
  return novelty;
}

std::uint32_t Novelty::record(std::uint64_t key, const Word* facts) {
  deadline_.tick(16 + words_ / 2);
  const auto [number, is_new] = keys_->insert({&key, 1});
  if (is_new) {
    rows_.append({facts, words_});
    return 1;
  }
  Word* seen = rows_.begin() + number * words_;
  Word unseen = 0;
  for (std::size_t word = 0; word < words_; ++word) {
    unseen |= facts[word] & ~seen[word];
    seen[word] |= facts[word];
  }
  return unseen != 0 ? 2 : kNotNovel;
}

}  // namespace sofai
