#pragma once

#include <cstdint>
#include <utility>

#include "support/hash.h"

namespace sofai {

// Random numbers that are the same on every platform, which those of <random>'s distributions
// are not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(seed) {}

  // From 0 to `count` - 1.
  std::uint32_t below(std::uint32_t count) {
    return static_cast<std::uint32_t>((scramble(seed_, ++draws_) >> 32) * count >> 32);
  }

  // From 0 up to, but not including, 1.
  double fraction() { return (scramble(seed_, ++draws_) >> 11) * 0x1p-53; }

  template <class T>
  void shuffle(T* first, T* last) {
    for (auto left = static_cast<std::uint32_t>(last - first); left > 1; --left) {
      std::swap(first[left - 1], first[below(left)]);
    }
  }

 private:
  std::uint64_t seed_;
  std::uint64_t draws_ = 0;
};

}  // namespace sofai
