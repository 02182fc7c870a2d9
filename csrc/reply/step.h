// One step of a reply. Only the task's names are consulted, and never whether a step applies.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pddl/task.h"
#include "sim/arithmetic.h"

namespace sofai::reply {

struct Step {
  enum Kind {
    kAction,    // it names an action of the task, rightly or not
    kMisnamed,  // an unknown name before objects of the task: "(fly a b)"
    kUnknown,   // other words, which may be a step or an aside: "(see above)"
    kFormula,   // a fact or other PDDL, or something with variables
  };

  bool is_sure() const { return kind == kAction || kind == kMisnamed; }

  std::string text;  // "(name a b)" in lower case, or as it was written if it is malformed
  Kind kind;
  double start = kUndefined, duration = kUndefined;  // where a temporal task's step has them
};

// Text that stands in a step's place, in a form that the validator cannot pass over.
Step wrong_step(std::string_view text);

// Each method removes a step from the start of `text`, or leaves the text as it is.
class StepReader {
 public:
  explicit StepReader(const Task& task) : task_(task) {}

  std::optional<Step> take_enclosed(std::string_view& text);  // "(a x y)"
  std::optional<Step> take_call(std::string_view& text);      // "a(x, y)"
  std::optional<Step> take_bare(std::string_view& text);      // "a x y"

  bool starts_with_action(std::string_view text) const;
  bool wants_times() const { return task_.is_temporal; }

 private:
  bool take_words_in_parentheses(std::string_view& text);
  std::string_view unquoted(std::string_view word) const;
  bool is_object(std::string_view word) const { return task_.object_names.find(word) != kNone; }
  bool is_formula_head(std::string_view word) const;
  Step::Kind kind_of_words() const;

  const Task& task_;
  std::vector<std::string_view> words_;
};

}  // namespace sofai::reply
