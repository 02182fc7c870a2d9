#include "pddl/sections.h"

#include "pddl/error_log.h"
#include "pddl/unsupported.h"

namespace sofai {
namespace {

// The bytes of all words in `node`, and one more for each word and each list.
std::size_t text_size(Node node) {
  std::size_t size = node.word().size() + 1;
  for (const Node item : node) size += text_size(item);
  return size;
}

Node find_definition(const Document& document, const std::string& kind) {
  const std::string form = "(define (" + kind + " NAME) ...)";
  std::optional<Node> found;
  for (const Node item : document.top()) {
    if (item.head() == "in-package") continue;
    if (found && !item.is_list()) continue;  // a postscript; PDDL after it would fail here
    if (found) item.fail("unexpected " + item.shown() + " after the end of (define ...)");
    if (item.head() != "define") item.fail("expected " + form + ", found " + item.shown());
    found = item;
  }
  if (!found) throw document.error(0, "the file is empty; expected " + form);
  const Node title = (*found)[1];
  if (title.head() == (kind == "domain" ? "problem" : "domain")) {
    title.fail("expected a " + kind + ", found a " + std::string(title.head()) +
               "; give the domain first, then the problem");
  }
  if (title.head() != kind || title.size() != 2 || title[1].is_list()) {
    title.fail("expected (" + kind + " NAME), found " + title.shown());
  }
  return *found;
}

}  // namespace

Names keywords(std::initializer_list<const char*> words) {
  Names names;
  for (const char* word : words) names.add(word);
  return names;
}

Sections::Sections(const Document& document, std::string_view kind)
    : definition_(find_definition(document, std::string(kind))) {
  ErrorLog log;
  refuse_unknown(kind, log);
}

Sections::Sections(const Document& document, std::string_view kind, ErrorLog& log)
    : definition_(find_definition(document, std::string(kind))) {
  refuse_unknown(kind, log);
}

void Sections::refuse_unknown(std::string_view kind, ErrorLog& log) const {
  static const Names kDomain =
      keywords({":requirements", ":types", ":constants", ":predicates", ":functions", ":derived",
                ":action", ":durative-action", ":process", ":event", ":constraints"});
  static const Names kProblem = keywords({":requirements", ":domain", ":objects", ":init", ":clock",
                                          ":goal", ":constraints", ":metric", ":length"});
  const Names& known = kind == "domain" ? kDomain : kProblem;
  for (const Node section : definition_.after(2)) {
    if (known.find(section.head()) != kNone) continue;
    log.attempt([&] {
      refuse_if_unsupported(section);
      const std::string_view word = section.word();
      const bool is_comment = word.substr(0, 1) == "#" || word.substr(0, 2) == "//";
      section.fail("expected a section of a " + std::string(kind) + ", found " + section.shown() +
                   (is_comment ? "; a comment starts with ';'" : known.hint(section.head())));
    });
    log.doubt(known.nearest(section.head()));
    log.doubt_words_in(section);
  }
  // Other requirements only allow forms, which are refused where they are used. This one says that
  // plans must follow a hierarchy.
  for (const Node section : all(":requirements")) {
    for (const Node item : section.after(1)) {
      if (item.word() == ":hierarchy") log.attempt([&] { refuse_if_unsupported(item); });
    }
  }
}

std::vector<Node> Sections::all(std::string_view keyword) const {
  std::vector<Node> found;
  for (const Node section : definition_.after(2)) {
    if (section.head() == keyword) found.push_back(section);
  }
  return found;
}

std::vector<Node> Sections::actions() const {
  std::vector<Node> found;
  for (const Node section : definition_.after(2)) {
    if (section.head() == ":action" || section.head() == ":durative-action")
      found.push_back(section);
  }
  return found;
}

std::optional<std::vector<Node>> Sections::all_within(const std::vector<std::string>& keywords,
                                                      std::size_t room) const {
  std::vector<Node> found;
  std::size_t size = 0;
  for (const std::string& keyword : keywords) {
    for (const Node section : all(keyword)) {
      size += text_size(section);
      if (size > room) return std::nullopt;
      found.push_back(section);
    }
  }
  return found;
}

std::optional<Node> Sections::only(std::string_view keyword) const {
  const std::vector<Node> found = all(keyword);
  if (found.size() > 1) found[1].fail("a second " + std::string(keyword) + " section");
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

}  // namespace sofai
