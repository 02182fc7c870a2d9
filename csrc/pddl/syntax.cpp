#include "pddl/syntax.h"

#include <optional>

#include "pddl/limits.h"
#include "pddl/names.h"
#include "support/hash.h"

namespace sofai {
namespace {

// The ASCII characters that continue a word.
constexpr std::array<bool, 256> kPlain = [] {
  std::array<bool, 256> plain{};
  for (int c = '!'; c <= '~'; ++c) plain[c] = true;
  for (const unsigned char c : {'(', ')', ';', '?', ','}) plain[c] = false;
  return plain;
}();

constexpr std::string_view kUndecodable = "\xEF\xBF\xBD";  // U+FFFD

// UTF-16 has a NUL byte beside every ASCII character, so the first few bytes are enough to tell.
constexpr std::size_t kBytesTestedForUtf16 = 64;

// What word processors put for '-'. Read as a name, it would turn the type after it into an object.
bool is_typographic_dash(std::string_view character) {
  return (character >= "\xE2\x80\x90" && character <= "\xE2\x80\x95") ||
         character == "\xE2\x88\x92";
}

// The length of the operator in "(*2 ...)" or "(<=5 ...)", or 0.
std::size_t glued_operator(std::string_view text, std::size_t start) {
  if (text[start] > '>' || start == 0 || text[start - 1] != '(') return 0;
  const std::size_t end = text.find_first_not_of("*/+-<=>", start);
  return end != text.npos && text[end] >= '0' && text[end] <= '9' ? end - start : 0;
}

// Whether the comma at `at` is that of "1,5" or "1,000". As a space, it would make two numbers.
bool is_comma_in_number(std::string_view text, std::size_t start, std::size_t at) {
  constexpr std::string_view kDigits = "0123456789";
  const bool digit_follows = at + 1 < text.size() && kDigits.find(text[at + 1]) != kDigits.npos;
  return digit_follows && text.find_first_not_of("0123456789+-.", start) == at;
}

// Where the next character stands that is not a space, in a comment, or one of `also_skipped`.
std::size_t skip_layout(std::string_view text, std::size_t at, std::string_view also_skipped = "") {
  while (at < text.size()) {
    const unsigned char c = text[at];
    if (c == ';') {
      at = std::min(text.find_first_of("\r\n", at), text.size());
    } else if ((c != 0 && c <= ' ') || also_skipped.find(c) != also_skipped.npos) {
      ++at;
    } else if (const std::size_t space = c < 0x80 ? 0 : unicode_space(text.substr(at))) {
      at += space;
    } else {
      break;
    }
  }
  return at;
}

// Whether `rest`, which follows (define ...), can be ignored, as prose or a code fence can. It
// cannot if it may be PDDL that a surplus ')' has pushed out of the definition.
bool is_postscript(std::string_view rest, Deadline& deadline) {
  const std::size_t first = skip_layout(rest, 0, "),");
  if (first == rest.size()) return true;
  if (rest[first] == '(' || rest[first] == ':' || rest[first] == 0) return false;
  for (std::size_t at = first; at < rest.size();) {
    deadline.tick();
    const bool opens = rest[at] == '(';
    at = skip_layout(rest, at + 1);
    if (opens && (rest.substr(at, 1) == ":" || rest.substr(at, 6) == "define")) return false;
  }
  return true;
}

}  // namespace

// What was passed over is noted after the definition, as top-level words of one character: the
// first comma, and the start of a postscript. The parser warns of both.
Document::Document(std::string file, std::string_view text, Deadline& deadline)
    : file_(std::move(file)), original_(text) {
  if (text.size() > kMaxTextBytes) {
    throw error(0, "the file is over the limit of " + std::to_string(kMaxTextBytes >> 20) + " MiB");
  }
  if (text.substr(0, kBytesTestedForUtf16).find('\0') != text.npos) {
    throw error(0, "the file is binary or UTF-16; save it as UTF-8 text");
  }
  text_.reserve(text.size());
  constexpr std::size_t kChunk = 1 << 16;  // bytes between two looks at the deadline
  for (std::size_t at = 0; at < text.size(); at += kChunk) {
    text_ += text.substr(at, kChunk);
    char* const last = text_.data() + text_.size();
    for (char* c = text_.data() + at; c != last; ++c) *c = lower(*c);
    deadline.tick((text_.size() - at) / 32);
  }
  // Real PDDL has fewer entries than this, and pages that stay untouched cost nothing.
  entries_.reserve(text.size() / 3 + 1);
  entries_.push_back({0, kList});
  std::vector<std::uint32_t> open;
  std::optional<std::uint32_t> first_comma;
  for (std::size_t at = 0; at < text_.size();) {
    const unsigned char c = text_[at];
    deadline.tick();
    if (c <= ' ') {
      if (c == 0) throw error(at, "unexpected NUL byte");
      do {
        ++at;
      } while (text_[at] == ' ');
    } else if (c == '(') {
      if (open.size() == kMaxNesting) {
        throw error(at, "nesting is over the limit of " + std::to_string(kMaxNesting) + " levels");
      }
      open.push_back(entries_.size());
      entries_.push_back({static_cast<std::uint32_t>(at), kList});
      ++at;
    } else if (c == ')') {
      if (open.empty()) fail_unopened(at);
      const std::uint32_t closed = open.back();
      entries_[closed].extent += entries_.size() - closed - 1;
      open.pop_back();
      ++at;
      if (!open.empty() || Node(this, closed).head() != "define") continue;
      const std::string_view rest = std::string_view(text_).substr(at);
      if (!is_postscript(rest, deadline)) continue;
      if (first_comma) entries_.push_back({*first_comma, 1});
      at += skip_layout(rest, 0, ",");
      if (at < text_.size()) entries_.push_back({static_cast<std::uint32_t>(at), 1});
      break;
    } else if (c == ',') {
      if (!first_comma) first_comma = at;
      ++at;
    } else if (c == ';') {
      while (at < text_.size() && text_[at] != '\n' && text_[at] != '\r') ++at;
    } else {
      at = read_word(at);
    }
  }
  if (!open.empty()) fail_unclosed(open);
  entries_[0].extent += entries_.size() - 1;
}

std::size_t Document::read_word(std::size_t start) {
  const std::string_view text = text_;
  const std::size_t glued = glued_operator(text, start);
  std::size_t at = start + (text[start] == '?') + glued;
  while (glued == 0) {
    while (kPlain[static_cast<unsigned char>(text_[at])]) ++at;
    if (text_[at] == ',' && is_comma_in_number(text, start, at)) {
      at = std::min(text.find_first_not_of("0123456789,", at), text.size());
      continue;
    }
    if (static_cast<unsigned char>(text_[at]) < 0x7F) break;
    if (const std::size_t space = unicode_space(text.substr(at))) {
      if (at == start) return at + space;
      break;
    }
    if (text.substr(at, 3) == kUndecodable) {
      throw error(at, "this character is not UTF-8; save the file as UTF-8 text");
    }
    if (is_typographic_dash(text.substr(at, 3))) throw error(at, "a typographic dash; write '-'");
    ++at;
  }
  entries_.push_back({static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(at - start)});
  return at;
}

bool Document::is_section(std::uint32_t index) const {
  return entries_[index].extent & kList && index + 1 < entries_.size() &&
         text_[entries_[index + 1].offset] == ':';
}

// A surplus ')' shows only at the end of the file. The first section that it pushes out of
// (define ...) is nearer the fault.
void Document::fail_unopened(std::size_t offset) const {
  for (std::uint32_t index = 1; index < entries_.size(); ++index) {
    if (is_section(index)) {
      throw error(entries_[index].offset, "there is a ')' too many before this section");
    }
    if (entries_[index].extent & kList) index += entries_[index].extent - kList;
  }
  throw error(offset, "this ')' closes nothing");
}

// A missing ')' leaves the outermost list open, far from the fault. A section that starts inside
// another one shows better where it is.
void Document::fail_unclosed(const std::vector<std::uint32_t>& open) const {
  std::uint32_t section = 0, section_end = 0;
  for (std::uint32_t index = 1; index < entries_.size(); ++index) {
    if (!is_section(index)) continue;
    if (index <= section_end) {
      throw error(entries_[section].offset,
                  "a ')' is missing between here and the next section, at line " +
                      std::to_string(error(entries_[index].offset, "").line));
    }
    section = index;
    section_end = index + entries_[index].extent - kList;
  }
  throw error(entries_[open.back()].offset, "this '(' is never closed");
}

std::uint64_t Document::digest() const {
  std::uint64_t hash = stable_hash("");
  std::uint32_t end = 1;  // of the top-level lists, after which come only the notes
  while (end < entries_.size() && Node(this, end).is_list()) {
    end += 1 + entries_[end].extent - kList;
  }
  for (std::uint32_t index = 1; index < end; ++index) {
    const Node node(this, index);
    if (node.is_list()) hash = stable_hash(std::to_string(entries_[index].extent - kList), hash);
    hash = stable_hash(node.is_list() ? "(" : " ", stable_hash(node.word(), hash));
  }
  return hash;
}

ParseError Document::error(std::size_t offset, const std::string& cause) const {
  return error_at(file_, original_, offset, cause);
}

ParseError error_at(const std::string& file, std::string_view text, std::size_t offset,
                    const std::string& cause) {
  std::size_t line = 1, column = 1;
  for (std::size_t at = 0; at < offset; ++at) {
    const char c = text[at];
    if (c == '\n' || (c == '\r' && text.substr(at + 1, 1) != "\n")) {
      ++line;
      column = 1;
    } else if ((c & 0xC0) != 0x80) {
      ++column;
    }
  }
  return ParseError(file, line, column, cause);
}

Node Node::operator[](std::size_t position) const {
  const Range rest = after(position);
  if (!(rest.first != rest.last)) fail(shown() + " ends too early");
  return *rest.first;
}

std::string Node::shown() const {
  if (!is_list()) return quoted(word());
  const std::size_t items_shown = head().empty() ? 0 : 1;
  return quoted("(" + std::string(head()) + (size() > items_shown ? " ...)" : ")"));
}

std::string Node::where() const {
  const ParseError place = document_->error(document_->entries_[index_].offset, "");
  return place.file + ":" + std::to_string(place.line) + ":" + std::to_string(place.column);
}

void Node::fail(const std::string& cause) const {
  throw document_->error(document_->entries_[index_].offset, cause);
}

void Node::refuse(const std::string& features) const {
  fail(features + " are not supported: found " + shown());
}

void Node::expect_list(const char* what) const {
  if (!is_list()) fail(std::string("expected ") + what + " in parentheses, found " + shown());
}

void Node::expect_operands(std::size_t count) const {
  if (size() != count + 1) {
    fail(quoted(head()) + " takes " + counted(count, "argument") + ", not " +
         std::to_string(size() - 1));
  }
}

}  // namespace sofai
