// The atoms and fluents that formulas read. Two happenings interfere if one changes what the other
// reads, whether or not that changes the truth of its condition.
#pragma once

#include "sim/world.h"

namespace sofai {

// Calls visit(fluent) for each one that an action can change.
template <class Visit>
void each_fluent_read(const Expression& expression, const Binding& binding, const Visit& visit) {
  each_expression(expression, [&](const Expression& inner) {
    if (inner.kind != Expression::kFunction) return;
    if (inner.function.source == Source::kFluentValue) visit(inner.function.ground(binding));
  });
}

// Lists what conditions read. A derived atom reads what its rules do.
class Reads {
 public:
  struct Read {
    enum Need : std::uint8_t { kAny, kTrue, kFalse };

    Atom atom;
    Need need;  // the value without which the whole condition fails, if there is one
  };

  // With `skips_settled`, it leaves out the parts whose truth static facts decide.
  Reads(const Task& task, Deadline& deadline, bool skips_settled)
      : task_(task), deadline_(deadline), skips_settled_(skips_settled) {}

  void clear();
  void add(const Condition& condition, Binding& binding, bool is_needed = true);
  void add(const Expression& expression, const Binding& binding);

  std::vector<Read> found;
  bool has_skipped = false;
  // If it is set, (clear (loc t1)) reads `clear` only of the place that t1 is at there.
  const World* world = nullptr;

 private:
  struct Derivation {
    SymbolId symbol;
    Atom head;
    bool needs_body;
  };

  void add_parts(const Condition& compound, Binding& binding, bool is_needed);
  void add_with_terms(const Condition& literal, Binding& binding);
  void add_derived(const Pattern& pattern, Atom atom, bool is_needed);

  const Task& task_;
  Deadline& deadline_;
  const bool skips_settled_;
  FlatMap<char> derived_;  // those that have been followed
  std::vector<Derivation> pending_;
};

}  // namespace sofai
