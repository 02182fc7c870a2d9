#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/hash.h"
#include "support/id.h"

namespace sofai {

constexpr char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

std::string in_lower_case(std::string_view name);

// The length of the Unicode space, zero-width mark or byte order mark that starts `text`, or 0.
std::size_t unicode_space(std::string_view text);

// Reads a whole decimal number such as -1.5e3, whatever the locale.
bool parse_number(std::string_view text, double& number);

// `text` in single quotes, cut short if it is long.
std::string quoted(std::string_view text);

// "1 argument", "2 arguments".
std::string counted(std::size_t count, const std::string& noun);

// Numbers lower-case names in order of arrival, and finds them in any letter case.
class Names {
 public:
  // The hash reads a name as a number in base 257. Seven such digits fit in 64 bits, so up to this
  // length, names with equal hashes are equal.
  static constexpr std::size_t kExactLength = 7;
  static std::uint64_t extend(std::uint64_t hash, unsigned char c) { return hash * 257 + c; }

  std::uint32_t find(std::string_view name, std::uint64_t hash) const {
    for (std::size_t index = home(hash);; index = (index + 1) & (slots_.size() - 1)) {
      const Slot& slot = slots_[index];
      if (slot.id == kNone) return kNone;
      if (slot.hash == hash && slot.length == name.size() &&
          (name.size() <= kExactLength || same(name, names_[slot.id]))) {
        return slot.id;
      }
    }
  }

  std::uint32_t find(std::string_view name) const { return find(name, hash_of(name)); }
  std::uint32_t add(std::string_view name);  // returns the old id of a known name

  // The most similar name, if any is close enough to be what was meant.
  std::string nearest(std::string_view name) const;
  // "; did you mean 'x'?", or nothing.
  std::string hint(std::string_view name) const;

  const std::string& operator[](std::uint32_t id) const { return names_[id]; }
  const std::vector<std::string>& all() const { return names_; }
  std::uint32_t size() const { return static_cast<std::uint32_t>(names_.size()); }

 private:
  struct Slot {
    std::uint64_t hash = 0;
    std::uint32_t id = kNone;
    std::uint32_t length = 0;
  };

  static std::uint64_t hash_of(std::string_view name) {
    std::uint64_t hash = 0;
    for (const char c : name) hash = extend(hash, lower(c));
    return hash;
  }

  static bool same(std::string_view name, std::string_view known) {
    return name == known || same_but_for_case(name, known);
  }

  static bool same_but_for_case(std::string_view name, std::string_view known);
  std::size_t home(std::uint64_t hash) const { return (hash * kGoldenRatio) >> shift_; }
  void place(const Slot& slot);

  std::vector<std::string> names_;
  // A hash table with linear probing. It starts with 2^5 slots, which is enough for 8 names.
  std::vector<Slot> slots_ = std::vector<Slot>(1 << 5);
  int shift_ = 64 - 5;  // turns a hash into a slot
};

// Names whose numbers are ids of one kind.
template <class IdType>
class NamesOf : public Names {
 public:
  IdType find(std::string_view name) const { return IdType(Names::find(name)); }
  IdType add(std::string_view name) { return IdType(Names::add(name)); }
  const std::string& operator[](IdType id) const { return Names::operator[](id); }
};

}  // namespace sofai
