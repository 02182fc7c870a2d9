// What may ever hold, if facts are never lost and numbers keep every value that they have had.
// Whatever cannot hold here cannot hold in the task. Unlike the search's relaxation, this one
// answers for conditions as they were written, so that an answer can be told in the user's words.
#pragma once

#include "ground/grounding.h"
#include "relaxation/interval.h"

namespace sofai {

class Reachability {
 public:
  // `grounding` is that of `task`, and must outlive this.
  Reachability(const Task& task, const Grounding& grounding, Deadline& deadline);

  // The places, among the task's goals, of those that can never hold.
  std::vector<std::size_t> unreachable_goals();

  bool may_hold(const Condition& condition, Binding binding);
  Interval range(const Expression& expression, const Binding& binding) const;
  Interval range(Atom fluent) const;
  // The first of an effect's own updates that can never be worked out, or null.
  const Update* undefined_update(const Effect& effect, const Binding& binding) const;
  // An update for which a step can never be taken, or null.
  const Update* undefined_update(const Action& action, const Binding& binding) const;
  // The first fluent that an expression or an update reads and that never has a value, or null.
  const Pattern* undefined_fluent(const Expression& expression, const Binding& binding) const;
  const Pattern* undefined_fluent(const Update& update, const Binding& binding) const;

  // Whether any fact of a predicate may be true. A derived one is taken to have some.
  bool has_facts(SymbolId predicate) const { return has_facts_[predicate]; }
  bool may_apply(ActionId action) const { return may_apply_[action]; }
  bool is_argument_of_a_step(ObjectId object) const { return is_argument_[object]; }

  // Puts the arguments of one of the grounding's actions in the first slots.
  ActionId bind(std::uint32_t step, Binding& binding) const;

  const Task& task;
  Deadline& deadline;
  const Grounding& grounding;
  Buffer<std::uint32_t> blocked_steps;  // those that static facts allow, and that never apply

 private:
  struct FactStatus {
    bool may_be_true, may_be_false;
  };
  struct DerivedStatus {
    bool may_be_true;
    std::uint32_t pass;  // in which it was last tried
  };

  void list_possible_steps();
  void reach_fixed_point(Deadline& deadline);
  bool try_step(std::uint32_t step, Binding& binding);
  void apply(const Effect& effect, Binding& binding);
  void apply(const Update& update, const Binding& binding);
  bool test(const std::vector<Condition>& conditions, Binding& binding);
  bool test(const Condition& condition, Binding& binding);
  bool test_literal(const Condition& literal, const Binding& binding);
  bool test_comparison(const Condition& comparison, const Binding& binding) const;
  bool may_derive(SymbolId symbol, Atom atom);

  Buffer<FactStatus> facts_;  // numbered as in the grounding, as are the ranges
  Buffer<Interval> ranges_;
  KeyNumbers derived_atoms_;  // those that have been asked about
  Buffer<DerivedStatus> derived_;
  std::vector<bool> has_facts_, may_apply_, is_argument_;
  std::vector<bool> is_assigned_;  // by symbol: whether any action can give it a first value
  std::uint32_t pass_ = 0;
  std::uint32_t derivation_depth_ = 0;
  bool has_grown_ = false;
};

}  // namespace sofai
