#include "pddl/error_log.h"

#include <algorithm>

#include "pddl/places.h"

namespace sofai {

// Each error costs a pass over the text for its place, and one over the names for its hint.
constexpr std::size_t kMostErrors = 100;
constexpr std::size_t kMostFailures = 1000;

void ErrorLog::add(const ParseError& error) {
  const auto is_alike = [&](const ParseError& other) {
    return other.file == error.file && std::string_view(other.what()) == error.what();
  };
  const std::size_t repeats = std::count_if(errors_.begin(), errors_.end(), is_alike);
  if (repeats < kMostFindingsOfAKind) errors_.push_back(error);
  if (++failures_ >= kMostFailures || errors_.size() >= kMostErrors) throw TooManyErrors();
}

void ErrorLog::doubt_words_in(Node node) {
  if (!node.is_list()) return doubt(node.word());
  for (const Node item : node) doubt_words_in(item);
}

void ErrorLog::excuse_if_doubted(std::string_view name) const {
  if (doubted_.count(name)) throw AlreadyLogged();
}

bool ErrorLog::attempt_and_log(const std::function<void()>& read) {
  try {
    read();
    return true;
  } catch (const ParseError& error) {
    add(error);
  } catch (const AlreadyLogged&) {
  }
  return false;
}

void ErrorLog::attempt_and_log_all(Node::Range items, const std::function<void(Node)>& read) {
  bool is_whole = true;
  for (const Node item : items) is_whole &= attempt_and_log([&] { read(item); });
  if (!is_whole) throw AlreadyLogged();
}

}  // namespace sofai
