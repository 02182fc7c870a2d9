#include "lifted/novelty.h"

namespace sofai::lifted {
namespace {

// They take about 100 MiB.
constexpr std::size_t kMostRows = 1 << 20;

}  // namespace

Novelty::Novelty(Deadline& deadline) : deadline_(deadline), keys_(deadline), rows_(deadline) {}

void Novelty::flip(Row& row, Atom atom) {
  const std::size_t bit = (scramble(atom, 0) >> 32) % (64 * kWords);
  row[bit / 64] ^= Word{1} << bit % 64;
}

void Novelty::set_parent(const Difference& parent) {
  deadline_.tick(parent.facts.size());
  parent_ = {};
  for (const Atom atom : parent.facts) flip(parent_, atom);
}

std::uint32_t Novelty::measure(std::uint64_t partition, const Change& change) {
  Row changes = parent_;
  for (const Atom atom : change.adds) flip(changes, atom);
  for (const Atom atom : change.deletes) flip(changes, atom);
  std::uint32_t novelty = kNotNovel;
  for (const Atom atom : change.adds) {
    novelty = std::min(novelty, record(scramble(partition, atom), changes));
  }
  return novelty;
}

std::uint32_t Novelty::record(std::uint64_t key, const Row& changes) {
  deadline_.tick(16);
  if (rows_.size() == kMostRows) {
    keys_.emplace(deadline_);
    rows_.clear();
  }
  const auto [number, is_new] = keys_->insert(key);
  if (is_new) {
    rows_.push_back(changes);
    return 1;
  }
  Word unseen = 0;
  for (std::size_t word = 0; word < kWords; ++word) {
    unseen |= changes[word] & ~rows_[number][word];
    rows_[number][word] |= changes[word];
  }
  return unseen != 0 ? 2 : kNotNovel;
}

}  // namespace sofai::lifted
