// Sets of small numbers, as arrays of 64-bit words.
#pragma once

#include <bitset>
#include <cassert>
#include <cstddef>
#include <cstdint>

namespace sofai {

using Word = std::uint64_t;

inline std::size_t words_for(std::size_t bits) { return (bits + 63) / 64; }
inline bool has_bit(const Word* set, std::size_t bit) { return set[bit / 64] >> (bit % 64) & 1; }
inline void set_bit(Word* set, std::size_t bit) { set[bit / 64] |= Word{1} << (bit % 64); }
inline void clear_bit(Word* set, std::size_t bit) { set[bit / 64] &= ~(Word{1} << (bit % 64)); }

inline std::uint32_t count_bits(Word word) { return std::bitset<64>(word).count(); }

inline std::uint32_t lowest_bit(Word word) {
  assert(word != 0);
  return __builtin_ctzll(word);
}

// Calls `visit` on each member of the word that stands at `index` in its set.
template <class Member = std::uint32_t, class Visit>
void each_bit_of_word(Word word, std::size_t index, Visit&& visit) {
  for (; word != 0; word &= word - 1) {
    visit(static_cast<Member>(64 * index + lowest_bit(word)));
  }
}

template <class Member = std::uint32_t, class Visit>
void each_bit(const Word* set, std::size_t words, Visit&& visit) {
  for (std::size_t index = 0; index < words; ++index)
    each_bit_of_word<Member>(set[index], index, visit);
}

}  // namespace sofai
