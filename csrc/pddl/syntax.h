// PDDL text as a tree of words and lists. The tree is one flat array, and words point into a
// lower-case copy of the text.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "support/deadline.h"

namespace sofai {

struct ParseError : std::runtime_error {
  ParseError(std::string file, std::size_t line, std::size_t column, std::string cause)
      : std::runtime_error(cause), file(std::move(file)), line(line), column(column) {}

  std::string file;
  std::size_t line, column;
};

// With the line and the column of the byte at `offset`.
ParseError error_at(const std::string& file, std::string_view text, std::size_t offset,
                    const std::string& cause);

class Document;

// A word or a list. Iterating a list gives its items.
class Node {
 public:
  class Iterator {
   public:
    Iterator(const Document* document, std::uint32_t index) : document_(document), index_(index) {}
    Node operator*() const { return Node(document_, index_); }
    Iterator& operator++();
    bool operator!=(const Iterator& other) const { return index_ != other.index_; }

   private:
    const Document* document_;
    std::uint32_t index_;
  };

  struct Range {
    Iterator first, last;
    Iterator begin() const { return first; }
    Iterator end() const { return last; }
  };

  Node(const Document* document, std::uint32_t index) : document_(document), index_(index) {}

  bool is_list() const;
  std::string_view word() const;  // empty for a list
  std::string_view head() const;  // the word that opens a list, or empty
  std::size_t size() const;
  Node operator[](std::size_t position) const;  // fails if the list is too short
  Iterator begin() const { return {document_, index_ + 1}; }
  Iterator end() const { return ++Iterator(document_, index_); }
  Range after(std::size_t skipped) const;

  std::string shown() const;  // for messages
  std::string where() const;  // file:line:column
  [[noreturn]] void fail(const std::string& cause) const;
  [[noreturn]] void refuse(const std::string& features) const;
  void expect_list(const char* what) const;
  void expect_operands(std::size_t count) const;

 private:
  const Document* document_;
  std::uint32_t index_;
};

class Document {
 public:
  // `text` must outlive the document.
  Document(std::string file, std::string_view text, Deadline& deadline);

  Node top() const { return Node(this, 0); }  // a list of the top-level items
  std::uint64_t digest() const;               // blind to layout, comments and letter case
  ParseError error(std::size_t offset, const std::string& cause) const;

 private:
  friend class Node;

  struct Entry {
    std::uint32_t offset;
    std::uint32_t extent;  // a word's length, or kList and the number of entries inside a list
  };
  static constexpr std::uint32_t kList = 1u << 31;

  std::size_t read_word(std::size_t start);
  bool is_section(std::uint32_t index) const;
  [[noreturn]] void fail_unopened(std::size_t offset) const;
  [[noreturn]] void fail_unclosed(const std::vector<std::uint32_t>& open) const;

  std::string file_;
  std::string_view original_;
  std::string text_;
  std::vector<Entry> entries_;
};

inline Node::Iterator& Node::Iterator::operator++() {
  const std::uint32_t extent = document_->entries_[index_].extent;
  index_ += 1 + (extent & Document::kList ? extent - Document::kList : 0);
  return *this;
}

inline bool Node::is_list() const { return document_->entries_[index_].extent & Document::kList; }

inline std::string_view Node::word() const {
  if (is_list()) return {};
  const Document::Entry& entry = document_->entries_[index_];
  return {document_->text_.data() + entry.offset, entry.extent};
}

inline std::string_view Node::head() const {
  return begin() != end() ? (*begin()).word() : std::string_view();
}

inline Node::Range Node::after(std::size_t skipped) const {
  Range range{begin(), end()};
  for (; skipped > 0 && range.first != range.last; --skipped) ++range.first;
  return range;
}

inline std::size_t Node::size() const {
  std::size_t count = 0;
  for (Iterator item = begin(), last = end(); item != last; ++item) ++count;
  return count;
}

}  // namespace sofai
