#include "pddl/unbalanced.h"

#include "pddl/limits.h"
#include "pddl/names.h"

namespace sofai {
namespace {

// The text from the "(:" of a section to that of the next one.
struct Stretch {
  std::size_t start, end;
  int depth = 0;  // of the lists that are open at its end, or below 0 for surplus ')'
  std::vector<std::string> words = {};
};

std::vector<Stretch> stretches_of(std::string_view text, Deadline& deadline) {
  constexpr std::string_view kSpaces = " \t\r\n";
  std::vector<Stretch> stretches;
  for (std::size_t at = 0; at < text.size();) {
    deadline.tick();
    const char c = text[at];
    if (c == ';') {
      at = std::min(text.find_first_of("\r\n", at), text.size());
      continue;
    }
    const std::size_t next = c == '(' ? text.find_first_not_of(kSpaces, at + 1) : text.npos;
    if (next != text.npos && text[next] == ':') {
      if (!stretches.empty()) stretches.back().end = at;
      stretches.push_back({at, text.size()});
    }
    const std::size_t word_end = std::min(text.find_first_of(" \t\r\n();,", at), text.size());
    if (!stretches.empty()) {
      stretches.back().depth += (c == '(') - (c == ')');
      if (word_end > at) {
        std::string& word = stretches.back().words.emplace_back(text.substr(at, word_end - at));
        for (char& letter : word) letter = lower(letter);
      }
    }
    at = std::max(word_end, at + 1);
  }
  return stretches;
}

// A character of several bytes becomes one space, since columns count characters.
std::string blanked(std::string_view text) {
  std::string blanks;
  for (const char c : text) {
    if ((c & 0xC0) != 0x80) blanks += c == '\n' || c == '\r' ? c : ' ';
  }
  return blanks;
}

std::string imbalance_of(const Stretch& stretch, bool is_last) {
  const bool is_action = stretch.words[0].find("action") != std::string::npos;
  const std::string subject = is_action && stretch.words.size() > 1
                                  ? "the action " + quoted(stretch.words[1])
                                  : "the section " + quoted(stretch.words[0]);
  const std::string count = std::to_string(std::abs(stretch.depth));
  if (stretch.depth < 0) return subject + " has " + count + " ')' too many";
  return subject + (is_last ? ", or the (define ...) that ends with it," : "") + " lacks " + count +
         " ')'";
}

bool declares_names(const std::string& keyword) {
  return keyword == ":types" || keyword == ":constants" || keyword == ":predicates" ||
         keyword == ":functions" || keyword == ":derived" || keyword == ":objects";
}

}  // namespace

std::string without_unbalanced_sections(const Text& text, ErrorLog& log, Deadline& deadline) {
  if (text.content.size() > kMaxTextBytes) return std::string(text.content);
  std::vector<Stretch> stretches = stretches_of(text.content, deadline);
  if (stretches.empty()) return std::string(text.content);
  // The last one closes the definition too. More ')' after that are passed over with a warning.
  stretches.back().depth = std::max(stretches.back().depth + 1, 0);
  std::string mended(text.content.substr(0, stretches[0].start));
  for (const Stretch& stretch : stretches) {
    const std::string_view own = text.content.substr(stretch.start, stretch.end - stretch.start);
    if (stretch.depth == 0) {
      mended += own;
      continue;
    }
    const bool is_last = &stretch == &stretches.back();
    log.add(error_at(text.file, text.content, stretch.start, imbalance_of(stretch, is_last)));
    log.doubt(stretch.words[0]);
    if (declares_names(stretch.words[0])) {
      for (const std::string& word : stretch.words) log.doubt(word);
    }
    mended += blanked(own) + (is_last ? ")" : "");
  }
  return mended;
}

}  // namespace sofai
