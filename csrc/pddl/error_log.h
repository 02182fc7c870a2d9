// How the readers go on after an error, so that one pass finds all that are independent.
#pragma once

#include <functional>
#include <set>

#include "pddl/syntax.h"

namespace sofai {

// Gives up a part of the text whose error is in the log already, or follows from one that is.
struct AlreadyLogged {};

// Ends a pass that has met more errors than anyone would read.
struct TooManyErrors {};

class ErrorLog {
 public:
  // Unless it `recovers`, the first error is thrown and nothing is logged.
  explicit ErrorLog(bool recovers = false) : recovers_(recovers) {}

  bool recovers() const { return recovers_; }
  bool has_failures() const { return failures_ > 0; }
  const std::vector<ParseError>& errors() const { return errors_; }

  // Reads one part of the text, and tells whether that went well.
  template <class Read>
  bool attempt(Read read) {
    if (recovers_) return attempt_and_log(read);
    read();
    return true;
  }

  // Reads every item, and then gives up what they belong to if any of them failed.
  template <class Read>
  void attempt_all(Node::Range items, Read read) {
    if (recovers_) return attempt_and_log_all(items, read);
    for (const Node item : items) read(item);
  }

  void add(const ParseError& error);

  // The name may have been declared in text that could not be read.
  void doubt(std::string_view name) { doubted_.emplace(name); }
  void doubt_words_in(Node node);
  // Call this before failing at an undeclared name.
  void excuse_if_doubted(std::string_view name) const;

 private:
  bool attempt_and_log(const std::function<void()>& read);
  void attempt_and_log_all(Node::Range items, const std::function<void(Node)>& read);

  bool recovers_;
  std::size_t failures_ = 0;  // with those that are not among the errors
  std::vector<ParseError> errors_;
  std::set<std::string, std::less<>> doubted_;
};

}  // namespace sofai
