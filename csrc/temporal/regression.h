// Rewrites formulas about the state after a durative action's start into formulas about the state
// before it. Only the start's unconditional effects are taken into account.
#pragma once

#include "pddl/uses.h"
#include "sim/arithmetic.h"
#include "support/deadline.h"

namespace sofai {

bool is_among(const Pattern& pattern, const std::vector<Pattern>& patterns);

// Gives `effect` also the adds, deletes, updates and nested effects of `more`.
void append_parts(Effect& effect, const Effect& more);

// The value that an update gives to a fluent which had the value `before`.
Expression value_after(const Update& update, const Expression& before);

class Regression {
 public:
  // All four must outlive it.
  Regression(const Task& task, const Action& action, const Effect& start, Deadline& deadline)
      : task_(task), start_(start), deadline_(deadline), scope_(scope_of(action)) {}

  // Adds conjuncts under which `condition` is sure to hold after the start. They leave out the case
  // that it holds only because two parameters are one object, which keeps literals literals.
  void add_sufficient(Condition condition, std::vector<Condition>& conjuncts);
  // Adds conjuncts which say that `pattern` stands for another atom than each of `others`.
  void add_differences(const Pattern& pattern, const std::vector<Pattern>& others,
                       std::vector<Condition>& conjuncts) const;

  void regress(Expression& expression) const;
  void regress(Effect& effect);
  // The same for an effect at the end whose own conditions have moments.
  void regress_timed(Effect& effect);

 private:
  void regress(Condition& condition, bool is_exact);
  void regress_literal(Condition& literal, bool is_exact) const;
  void regress_parts(Effect& effect);
  void enter(const std::vector<Variable>& variables);
  std::optional<Condition> difference(const Pattern& one, const Pattern& other) const;
  bool may_be_same(Term one, Term other) const;

  const Task& task_;
  const Effect& start_;
  Deadline& deadline_;
  Scope scope_;
};

}  // namespace sofai
