// The trajectory constraints and preferences of PDDL3 (Gerevini, Haslum, Long, Saetti and
// Dimopoulos, AIJ 2009). A preference in the goal is one that must hold `at end`.
//
// How far a constraint has got is kept in the state, in atoms of its own that are called marks. So
// a task that has moved on judges the rest of a plan as the first task judges the whole.
#pragma once

#include <limits>
#include <optional>

#include "pddl/formula.h"

namespace sofai {

// One modal operator with its operands, for every binding of `variables`.
struct Modality {
  enum Kind : std::uint8_t {
    kAtEnd,
    kAlways,
    kSometime,
    kAtMostOnce,
    kSometimeAfter,
    kSometimeBefore,
    kWithin,
    kAlwaysWithin,
    kHoldDuring,
    kHoldAfter,
  };
  static constexpr const char* kWords[] = {
      "at end",          "always", "sometime",      "at-most-once", "sometime-after",
      "sometime-before", "within", "always-within", "hold-during",  "hold-after"};

  bool is_timed() const { return kind >= kWithin; }
  bool has_from() const { return kind == kHoldDuring || kind == kHoldAfter; }
  bool has_until() const { return is_timed() && kind != kHoldAfter; }
  bool has_second() const {
    return kind == kSometimeAfter || kind == kSometimeBefore || kind == kAlwaysWithin;
  }

  Kind kind = kAtEnd;
  std::vector<Variable> variables;
  double from = 0, until = std::numeric_limits<double>::infinity();
  std::vector<Condition> first, second;

  // With `sometime`, `within` and `at-most-once`: the condition has held. With `sometime-before`:
  // the second one has.
  std::optional<Pattern> seen;
  // With `sometime-after` and `always-within`: the first condition has held, and the second not
  // since. With `at-most-once`: the condition has stopped holding.
  std::optional<Pattern> waits;
  std::optional<Pattern> due;  // a function: when `always-within` stops waiting
};

// Each binding of `variables` is an instance, which is met if all its parts are.
struct Constraint {
  enum Section : std::uint8_t { kDomain, kProblem, kGoal };

  bool is_hard() const { return !violations; }

  Section section = kProblem;
  std::vector<Variable> variables;
  std::vector<Modality> parts;
  std::optional<Pattern> violations;  // of a preference: its (is-violated NAME)
  std::optional<Pattern> broken;      // a mark: nothing can meet the instance any more
};

// Calls `visit` on each mark of a constraint.
template <class C, class Visit>
void each_mark(C& constraint, Visit&& visit) {
  if (constraint.broken) visit(*constraint.broken);
  for (auto& part : constraint.parts) {
    for (auto* mark : {&part.seen, &part.waits, &part.due}) {
      if (*mark) visit(**mark);
    }
  }
}

}  // namespace sofai
