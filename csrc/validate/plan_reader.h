// Plan text to ground actions, in the forms that planners, people and language models write.
// Reading stops at the first text that is not a well-formed step.
#pragma once

#include <optional>
#include <string_view>

#include "pddl/tolerance.h"
#include "sim/plan.h"
#include "support/deadline.h"

namespace sofai {

inline constexpr std::string_view kEndMark = "@PlanEND";

// Why a piece of text is no step of the task.
struct Flaw {
  enum Kind { kNotAStep, kUnknownAction, kWrongCount, kUnknownObject, kWrongType };

  Kind kind;
  std::string_view text;  // the whole step
  std::string_view word;  // the name at fault
  ActionId action = kNone;
  std::size_t index = 0;  // the argument at fault, or the number given
};

class PlanReader {
 public:
  explicit PlanReader(const Task& task) : task_(task) {}

  // A NUL byte must follow `text`, as it does in Python's and C++'s strings.
  void read(std::string_view text, Deadline& deadline);

  // `open` and `read_on` do the same one step at a time, so that a caller can stop early.
  void open(std::string_view text);
  bool read_on(Deadline& deadline);  // false when there is no further step

  const Plan& plan() const { return plan_; }
  const std::optional<Flaw>& flaw() const { return flaw_; }  // of the step after the plan's last
  std::size_t line_of(std::size_t step) const;
  Timing timing_of(std::size_t step) const { return origins_[step].timing; }  // NaN if not given
  // Whether every step has a time stamp, and two have the same. It is known after the first step.
  bool has_simultaneous_steps(Tolerance tolerance) const;

 private:
  struct Origin {
    const char* start;
    Timing timing;
  };

  bool read_tidy_step();
  void read_any_step();
  bool read_enclosed_words();
  void read_bare_words();
  void resolve(std::string_view text, bool bare);
  void reject(const char* start);
  void accept(ActionId action, const char* start);
  bool has_all_stamps() const;
  void order_by_time();

  bool skip_decoration();
  bool skip_end_mark();
  bool skip_label();
  bool skip_duration();
  void skip_fence();
  void skip_blanks(bool also_lines = false);
  std::string_view read_word();

  const Task& task_;
  const char *begin_ = nullptr, *at_ = nullptr, *end_ = nullptr;
  const char* label_ = nullptr;  // of the step that comes next
  double time_ = 0;
  bool in_order_ = true, has_end_mark_ = false;
  Plan plan_;
  std::vector<Origin> origins_;
  std::optional<Flaw> flaw_;
  std::vector<std::string_view> words_;
  Binding arguments_{};
};

}  // namespace sofai
