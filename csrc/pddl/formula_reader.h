// Reads conditions, expressions and effects, and keeps track of the variables in scope.
#pragma once

#include "pddl/declarations.h"

namespace sofai {

// That of (at start ...), (over all ...) or (at end ...). Any other node has none.
std::optional<Moment> moment_of(Node node);

// Adds `part` to the parts of a junction of this kind, without nesting it in its like.
void absorb(std::vector<Condition>& parts, Condition::Kind kind, Condition part);

// Sets the `level` of each part of a quantifier over these variables, and sorts the parts by it.
void sort_by_level(std::vector<Condition>& parts, const std::vector<Variable>& variables);

class FormulaReader {
 public:
  FormulaReader(Task& task, Declarations& declarations, Deadline& deadline)
      : task_(task), declarations_(declarations), deadline_(deadline) {}

  // Brings variables into scope until `leave`.
  std::vector<Variable> enter(Node::Range list, Node place);
  std::vector<Variable> enter_head(Node head);  // of a rule, where a variable may repeat
  void leave(const std::vector<Variable>& variables);

  std::vector<Condition> conjuncts(Node node);
  void read_effect(Node node, Effect& effect);
  Expression expression(Node node, bool in_metric = false);
  Pattern pattern(Node node, bool function);
  // Reads what an effect changes, and marks its symbol as fluent.
  Pattern target(Node node, bool function);

  // Declares (total-cost) if `node` is that and the domain forgot to.
  void allow_total_cost(Node node);

  bool allows_duration = false;  // whether ?duration is in scope

 private:
  bool is_duration(Node node) const { return allows_duration && node.word() == "?duration"; }
  Condition condition(Node node, bool negated);
  Condition junction(Node node, bool negated);
  Condition quantifier(Node node, bool negated);
  Condition comparison(Node node, bool negated);
  void read_nested_effect(Node node, Effect& effect);
  Term term(Node node);
  bool is_term(Node node) const;
  bool is_atom(Node node) const;

  Task& task_;
  Declarations& declarations_;
  Deadline& deadline_;
  std::vector<Variable> scope_;
};

}  // namespace sofai
