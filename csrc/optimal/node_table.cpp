#include "optimal/node_table.h"

namespace sofai {

NodeTable::NodeTable(std::size_t state_words, Deadline& deadline)
    : state_words_(state_words),
      record_words_(kNodeWords + state_words),
      deadline_(deadline),
      records_(deadline),
      slots_(deadline),
      codes_(deadline) {
  slots_.assign(std::size_t{1} << (32 - shift_), {});
}

void NodeTable::expect(const Word* states, std::uint32_t count) {
  while (3 * (std::size_t{size_} + count) > 2 * std::size_t{slots_.size()}) grow();
  expected_ = states;
  codes_.clear();
  for (std::uint32_t index = 0; index < count; ++index) {
    deadline_.tick(10 + state_words_);
    std::uint64_t hash = 0;
    for (std::size_t word = 0; word < state_words_; ++word) hash = mix(hash, *states++);
    codes_.push_back(hash * kGoldenRatio >> 32);
    __builtin_prefetch(&slots_[home(codes_.back())]);
  }
  for (const std::uint32_t code : codes_) {
    const Slot& slot = slots_[home(code)];
    if (slot.id != kNone && slot.code == code) __builtin_prefetch(record(slot.id));
  }
}

std::pair<StateId, bool> NodeTable::insert(std::uint32_t index, const Node& node) {
  const Word* const wanted = expected_ + index * state_words_;
  const std::uint32_t code = codes_[index];
  for (std::size_t place = home(code);; ++place) {
    Slot& slot = slots_[place &= slots_.size() - 1];
    if (slot.id == kNone) {
      Word words[kNodeWords];
      std::memcpy(words, &node, sizeof node);
      records_.append({words, kNodeWords});
      records_.append({wanted, state_words_});
      slot = {code, StateId(size_++)};
      return {slot.id, true};
    }
    // With a predicate it is a plain loop, which beats a call of memcmp for so few words.
    if (slot.code == code &&
        std::equal(wanted, wanted + state_words_, state(slot.id), std::equal_to())) {
      return {slot.id, false};
    }
  }
}

// A slot's place follows the highest bits of its code, so both tables are gone through in order.
void NodeTable::grow() {
  Buffer<Slot> larger(deadline_, 2 * std::size_t{slots_.size()}, {});
  --shift_;
  for (const Slot& slot : slots_) {
    deadline_.tick(2);
    if (slot.id == kNone) continue;
    std::size_t place = home(slot.code);
    while (larger[place &= larger.size() - 1].id != kNone) ++place;
    larger[place] = slot;
  }
  slots_.swap(larger);
}

bool NodeTable::is_on_path(StateId id, StateId end) const {
  for (; end != id && end != kNone; end = node(end).parent) deadline_.tick();
  return end == id;
}

std::vector<StateId> NodeTable::states_to(StateId id) const {
  std::vector<StateId> states;
  for (; id != kNone; id = node(id).parent) states.push_back(id);
  std::reverse(states.begin(), states.end());
  return states;
}

}  // namespace sofai
