// Reads conditions, expressions and effects, and keeps track of the variables in scope.
#pragma once

#include "pddl/declarations.h"
#include "pddl/effect_guards.h"

namespace sofai {

// That of (at start ...), (over all ...) or (at end ...). Any other node has none.
std::optional<Moment> moment_of(Node node);

// That of (always ...), (at end ...) and the like. Any other node has none.
std::optional<Modality::Kind> modality_of(Node node);

inline bool is_conjunction(Node node) { return node.head() == "and" || node.size() == 0; }

bool mentions_time_passing(Node node);  // which is written #t

// Adds `part` to the parts of a junction of this kind, without nesting it in its like.
void absorb(std::vector<Condition>& parts, Condition::Kind kind, Condition part);

// Sets the `level` of each part of a quantifier over these variables, and sorts the parts by it.
void sort_by_level(std::vector<Condition>& parts, const std::vector<Variable>& variables);

// Moves the variables from slot `first` on up, to make room for others.
struct SlotShift {
  void move(std::uint32_t& slot) const;
  void move(Term& term) const;
  void move(std::vector<Condition>& conditions) const;

  std::uint32_t first, by;
  Node place;  // to blame if there are too many
};

class FormulaReader {
 public:
  // It is given a (preference ...), and the variables of the quantifiers around that.
  using OnPreference = std::function<void(Node, std::vector<Variable>)>;

  FormulaReader(Task& task, Declarations& declarations, Deadline& deadline)
      : task_(task),
        declarations_(declarations),
        deadline_(deadline),
        guards_(declarations, deadline) {}

  // As `ErrorLog::attempt`. After an error, the reader is again as it was before.
  template <class Read>
  bool attempt(Read read) {
    if (declarations_.log.recovers()) return attempt_and_restore(read);
    read();
    return true;
  }

  // Brings variables into scope until `leave`.
  std::vector<Variable> enter(Node::Range list, Node place);
  std::vector<Variable> enter_head(Node head);        // of a rule, where a variable may repeat
  std::vector<Variable> enter_quantifier(Node node);  // (forall (VARIABLES) BODY)
  void leave(const std::vector<Variable>& variables);

  // Preferences are left out of the result. Without `on_preference` there must be none.
  std::vector<Condition> conjuncts(Node node, OnPreference on_preference = {});
  // Effects and durations are read between `guards().open` and `guards().close`.
  EffectGuards& guards() { return guards_; }
  Condition duration_constraint(Node node, Moment moment);
  void read_effect(Node node, Effect& effect);
  // The same for increases and decreases by multiples of #t. It gives their rates.
  void read_continuous_effect(Node node, Effect& effect);
  Expression expression(Node node, bool in_metric = false);
  Pattern pattern(Node node, bool function);
  // Reads what a problem says will change, and marks its symbol as fluent.
  Pattern ground_target(Node node, bool function);

  bool is_object_term(Node node) const;  // such as (loc ?t)
  bool is_undefined(Node node) const;    // the word, unless an object has that name
  Pattern ground_object_fluent(Node node);

  bool counts_violations(Node node) const;  // whether it is (is-violated NAME)
  // The function (is-violated NAME), which this declares.
  Pattern violations(Node place, std::string_view name);
  // The effect by which a step counts each time that it does not meet a preference.
  Effect counting_violations(Node preference, std::string_view name, Node body,
                             std::vector<Variable> variables);

  // Declares (total-cost) if `node` is that and the domain forgot to.
  void allow_total_cost(Node node);

  bool allows_duration = false;      // whether ?duration is in scope
  bool has_lost_parameters = false;  // to an error, so that no variable counts as undeclared

 private:
  bool attempt_and_restore(const std::function<void()>& read);
  bool is_duration(Node node) const { return allows_duration && node.word() == "?duration"; }
  Condition condition(Node node, bool negated);
  Condition literal(Node node, bool negated);
  Condition junction(Node node, bool negated);
  Condition quantifier(Node node, bool negated);
  Condition comparison(Node node, bool negated);
  Condition preference(Node node, bool negated);
  Pattern counter(Node node);
  Expression rate(Node node);
  void read_part(Node node, Effect& effect);
  void read_change(Node node, std::string_view head, Effect& effect);
  void read_nested_effect(Node node, Effect& effect);
  Pattern target(Node node, bool function);
  void read_arguments(Node node, std::size_t arity, Pattern& pattern);
  Term term(Node node);
  bool is_term(Node node) const;
  bool is_atom(Node node) const;

  Pattern object_fluent(Node node);
  Term object_term(Node node);
  Term look_up(const Pattern& fluent, Node place);
  Variable next_variable_for(const Pattern& fluent, Node place) const;
  void refuse_lookups(Node place) const;
  Pattern table_for(const Pattern& function, Node place);
  std::string definition_of(const Pattern& function, std::size_t arity, Pattern& table) const;
  Condition take_lookups();
  Condition with_lookups(Condition literal);
  Condition object_equality(Node node, bool negated);
  Effect& enter_lookups(Effect& outer, Node place);
  void leave_lookups(const Effect& inner, const Effect& outer);
  void read_object_assignment(Node node, Effect& outer);
  void require_type(Term value, const Pattern& fluent, Node place);

  Task& task_;
  Declarations& declarations_;
  Deadline& deadline_;
  EffectGuards guards_;
  std::vector<Variable> scope_;
  // The atoms that give the terms of the present literal their values, which are the last variables
  // in scope.
  std::vector<Condition> lookups_;
  OnPreference on_preference_;  // set only where a preference may stand
  std::size_t outer_variables_ = 0, preferences_met_ = 0;
  bool is_in_duration_ = false;
  bool is_continuous_ = false;  // of the effect that is being read
};

}  // namespace sofai
