// Numbers that name things. Each kind has a type of its own, so that a mix-up does not compile.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace sofai {

// "There is none", as an id of any kind or as a plain number.
enum None : std::uint32_t { kNone = ~std::uint32_t{0} };

// An id reads as its number, but only an explicit call makes one from a number. `Kind` is an empty
// struct. If it derives from another kind, then each id is also one of that kind.
template <class Kind>
class Id {
  template <class Other>
  using IfNarrower = std::enable_if_t<std::is_base_of_v<Kind, Other>, bool>;
  template <class Other>
  using IfUnrelated =
      std::enable_if_t<!std::is_base_of_v<Kind, Other> && !std::is_base_of_v<Other, Kind>, bool>;

 public:
  Id() = default;
  constexpr Id(None) : number_(kNone) {}
  constexpr explicit Id(std::size_t number) : number_(static_cast<std::uint32_t>(number)) {
    assert(number <= kNone);
  }
  template <class Other, IfNarrower<Other> = true>
  constexpr Id(Id<Other> id) : number_(id) {}

  constexpr operator std::uint32_t() const { return number_; }

  // Without these, both sides would be read as numbers.
  template <class Other, IfUnrelated<Other> = true>
  explicit Id(Id<Other>) = delete;
  template <class Other, IfUnrelated<Other> = true>
  bool operator==(Id<Other>) const = delete;
  template <class Other, IfUnrelated<Other> = true>
  bool operator!=(Id<Other>) const = delete;
  template <class Other, IfUnrelated<Other> = true>
  bool operator<(Id<Other>) const = delete;
  template <class Other, IfUnrelated<Other> = true>
  bool operator<=(Id<Other>) const = delete;
  template <class Other, IfUnrelated<Other> = true>
  bool operator>(Id<Other>) const = delete;
  template <class Other, IfUnrelated<Other> = true>
  bool operator>=(Id<Other>) const = delete;

 private:
  std::uint32_t number_;
};

// The ids with the numbers [first, end), for a loop: `for (const FactId fact :
// Ids<FactId>(count))`.
template <class IdType>
class Ids {
 public:
  struct Iterator {
    IdType operator*() const { return IdType(number); }
    void operator++() { ++number; }
    bool operator!=(Iterator other) const { return number != other.number; }

    std::uint32_t number;
  };

  explicit Ids(std::uint32_t end) : Ids(0, end) {}
  Ids(std::uint32_t first, std::uint32_t end) : first_(first), end_(first < end ? end : first) {}

  Iterator begin() const { return {first_}; }
  Iterator end() const { return {end_}; }
  std::uint32_t size() const { return end_ - first_; }

 private:
  std::uint32_t first_, end_;
};

}  // namespace sofai
