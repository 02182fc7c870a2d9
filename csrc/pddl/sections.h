#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pddl/names.h"
#include "pddl/syntax.h"

namespace sofai {

class ErrorLog;

Names keywords(std::initializer_list<const char*> words);

// The sections of a (define ...) form, which may come in any order.
class Sections {
 public:
  // `kind` is "domain" or "problem". Unknown and unsupported sections are refused here.
  Sections(const Document& document, std::string_view kind);
  Sections(const Document& document, std::string_view kind, ErrorLog& log);

  Node definition() const { return definition_; }
  std::string_view name() const { return definition_[1][1].word(); }
  std::vector<Node> all(std::string_view keyword) const;
  std::vector<Node> actions() const;  // durative or not
  // The sections of each keyword in turn, or nothing if their words take more than `room` bytes.
  std::optional<std::vector<Node>> all_within(const std::vector<std::string>& keywords,
                                              std::size_t room) const;
  // Fails if there are several.
  std::optional<Node> only(std::string_view keyword) const;

 private:
  void refuse_unknown(std::string_view kind, ErrorLog& log) const;

  Node definition_;
};

}  // namespace sofai
