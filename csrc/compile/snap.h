// What the start or the end of an action does to the conditions of a constraint, without grounding
// either. This is regression (Rintanen, ECAI 2008), with unification in place of ground atoms.
#pragma once

#include "sim/trends.h"
#include "support/deadline.h"

namespace sofai {

// A plain action, or one end of a durative one.
class Snap {
 public:
  // Some instances of a constraint, as the action sees them. They are those that `variables` give
  // where `guard` holds.
  struct View {
    std::vector<Variable> variables;
    Condition guard;

    std::vector<Term> terms;                   // by slot of the constraint: what stands there
    std::vector<TypeId> types;                 // by slot of the action, with `variables`
    std::vector<std::pair<Term, Term>> equal;  // what the guard says: a parameter, and its equal
  };

  // The task must outlive it. The action need not.
  Snap(const Task& task, const Trends& trends, const Action& action, Moment moment,
       Deadline& deadline);

  // Together, these cover each instance in which the conjunction can move this way. `variables` are
  // the constraint's.
  std::vector<View> views(const std::vector<Condition>& conjuncts, Trend trend,
                          const std::vector<Variable>& variables) const;
  View view_of_all(const std::vector<Variable>& variables) const;

  // False if they read a derived predicate, or a number that it changes in too many ways.
  bool can_regress(const std::vector<Condition>& conjuncts) const;

  // The condition on the state before the snap under which the conjunction holds afterwards.
  Condition after(const std::vector<Condition>& conjuncts, const View& view) const;
  // These two only put a formula of the constraint in the action's terms.
  Condition before(const std::vector<Condition>& conjuncts, const View& view) const;
  static Pattern renamed(Pattern pattern, const View& view);

 private:
  // One add, delete or update, with the `forall` and `when` around it.
  struct Write {
    std::vector<Variable> variables;
    std::vector<Condition> conditions;
    Pattern target;
    Trend trend;
    std::optional<Update> update;
  };
  // An expression's value afterwards, where a condition holds.
  struct Case {
    Condition condition;
    Expression value;
  };

  void list_writes(const Effect& effect, Write frame);
  std::optional<View> view_of(const Pattern& read, const Write& write,
                              const std::vector<Variable>& variables) const;
  Condition translated(const Condition& condition, View view, bool is_after) const;
  Condition is_written(const Pattern& atom, const Write& write, const View& view) const;
  Condition atom_after(const Pattern& atom, const View& view) const;
  Condition comparison_after(const Condition& comparison, const View& view) const;
  std::vector<Case> cases_after(const Expression& expression, const View& view) const;
  Condition same(Term one, Term other, const View& view) const;
  bool fits(Term term, TypeId type, const View& view) const;

  const Task& task_;
  const Trends& trends_;
  Deadline& deadline_;
  std::vector<TypeId> parameter_types_;
  std::vector<Write> writes_;
};

}  // namespace sofai
