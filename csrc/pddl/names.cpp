#include "pddl/names.h"

#include <algorithm>
#include <cmath>
#include <locale>
#include <numeric>
#include <sstream>

namespace sofai {
namespace {

// A message shows at most this much of a name, which is about one line.
constexpr std::size_t kLongestHint = 80;
// Looking for a near name has no deadline, and this keeps it short in a huge task.
constexpr std::size_t kMostHintCandidates = 20000;
// A double holds every whole number of this many digits exactly.
constexpr std::size_t kExactDigits = 15;

// A name is near only if it takes fewer edits than this. Longer names may have more mistakes.
std::size_t edit_bound(std::size_t length) {
  if (length < 2) return 0;
  if (length < 5) return 2;
  return 2 + length / 4;
}

// Edits between two names of at most kLongestHint letters. Swapping neighbours is one edit.
std::size_t distance(std::string_view a, std::string_view b) {
  std::array<std::size_t, kLongestHint + 1> rows[3];
  std::iota(rows[0].begin(), rows[0].begin() + b.size() + 1, 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    auto& row = rows[i % 3];
    const auto& above = rows[(i + 2) % 3];
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], rows[(i + 1) % 3][j - 2] + 1);
      }
    }
  }
  return rows[a.size() % 3][b.size()];
}

}  // namespace

std::string in_lower_case(std::string_view name) {
  std::string result(name);
  std::transform(result.begin(), result.end(), result.begin(), lower);
  return result;
}

std::size_t unicode_space(std::string_view text) {
  const std::string_view character = text.substr(0, 3);
  if (character.size() == 3 && character >= "\xE2\x80\x80" && character <= "\xE2\x80\x8D") {
    return 3;  // U+2000 to U+200D
  }
  for (const std::string_view space :
       {"\xC2\x85", "\xC2\xA0", "\xE2\x80\xA8", "\xE2\x80\xA9", "\xE2\x80\xAF", "\xE2\x81\xA0",
        "\xE3\x80\x80", "\xEF\xBB\xBF"}) {
    if (text.substr(0, space.size()) == space) return space.size();
  }
  return 0;
}

bool parse_number(std::string_view text, double& number) {
  if (text.empty() || text.find_first_not_of("0123456789+-.eE") != text.npos) return false;
  if (text.size() <= kExactDigits && text.find_first_not_of("0123456789.") == text.npos &&
      text.find('.') == text.rfind('.') && text != ".") {
    double digits = 0, scale = 1;  // both exact, so their quotient is correctly rounded
    bool fraction = false;
    for (const char c : text) {
      if (c != '.') digits = 10 * digits + (c - '0');
      if (fraction) scale *= 10;
      fraction |= c == '.';
    }
    number = digits / scale;
    return true;
  }
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  return stream >> number && stream.eof() && std::isfinite(number);
}

std::string quoted(std::string_view text) {
  std::string shown(text.substr(0, kLongestHint));
  std::replace_if(shown.begin(), shown.end(), [](unsigned char c) { return c < ' '; }, ' ');
  return "'" + shown + (text.size() > kLongestHint ? "...'" : "'");
}

std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

bool Names::same_but_for_case(std::string_view name, std::string_view known) {
  return std::equal(name.begin(), name.end(), known.begin(),
                    [](char a, char b) { return lower(a) == b; });
}

std::uint32_t Names::add(std::string_view name) {
  const std::uint64_t hash = hash_of(name);
  if (const std::uint32_t id = find(name, hash); id != kNone) return id;
  // In a table that is at most a quarter full, a look-up seldom probes twice.
  if (4 * names_.size() >= slots_.size()) {
    std::vector<Slot> old(2 * slots_.size());
    old.swap(slots_);
    --shift_;
    for (const Slot& slot : old) {
      if (slot.id != kNone) place(slot);
    }
  }
  place({hash, size(), static_cast<std::uint32_t>(name.size())});
  names_.emplace_back(name);
  return size() - 1;
}

void Names::place(const Slot& slot) {
  std::size_t index = home(slot.hash);
  while (slots_[index].id != kNone) index = (index + 1) & (slots_.size() - 1);
  slots_[index] = slot;
}

std::string Names::nearest(std::string_view name) const {
  if (name.size() > kLongestHint) return "";
  std::string wanted(name), best;
  std::transform(wanted.begin(), wanted.end(), wanted.begin(), lower);
  std::size_t least = edit_bound(wanted.size());
  for (std::size_t id = 0; id < std::min(names_.size(), kMostHintCandidates); ++id) {
    const std::string& known = names_[id];
    const auto [shorter, longer] = std::minmax({known.size(), wanted.size()});
    if (longer > kLongestHint || longer - shorter >= least) continue;
    if (const std::size_t edits = distance(wanted, known); edits < least) {
      least = edits;
      best = known;
    }
  }
  return best;
}

std::string Names::hint(std::string_view name) const {
  const std::string near = nearest(name);
  return near.empty() ? "" : "; did you mean " + quoted(near) + "?";
}

}  // namespace sofai
