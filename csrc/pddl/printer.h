// Formulas as PDDL text.
#pragma once

#include <string>

#include "pddl/task.h"

namespace sofai {

std::string number_text(double number);

class Printer {
 public:
  // With `plain`, names are replaced by a letter and a number, which every PDDL reader accepts.
  explicit Printer(const Task& task, bool plain = false) : task_(task), plain_(plain) {}

  bool is_plain() const { return plain_; }

  // Shows the first `count` variable slots as the objects that they stand for.
  void bind(const Binding& binding, std::size_t count);

  std::string object(ObjectId object) const;
  std::string symbol(SymbolId symbol) const;
  std::string type(TypeId type) const;
  std::string atom(Atom atom) const;
  std::string step(ActionId action, const ObjectId* arguments) const;
  std::string text(const Pattern& pattern) const;
  std::string text(const TimedLiteral& literal) const;  // one of `stated_literals`, or any if plain
  std::string text(const Expression& expression) const;
  std::string text(const Condition& condition);
  std::string text(const Effect& effect);
  std::string text(const Constraint& constraint);
  // One instance of it. Its variables must be bound.
  std::string instance(const Constraint& constraint);
  std::vector<std::string> parts(const Effect& effect);  // its variables must be in scope
  std::string junction(const char* word, const std::vector<Condition>& parts);

  // "?x - type ...". It brings the variables into scope.
  std::string declare(const std::vector<Variable>& variables);

  // In plain text the types form a tree. A variable of a type outside it is declared as any
  // object and restricted by an atom. `guards` gives those atoms, with a space before each.
  std::vector<bool> is_guarded;
  std::string guards(const std::vector<Variable>& variables, bool negated = false) const;

 private:
  std::string term(Term term) const {
    return term.is_variable ? slots_[term.index] : object(term.index);
  }
  std::string joined(const std::vector<Condition>& parts);
  std::string quantified(const Condition& condition);
  std::string with_terms(const Condition& condition);
  bool shows_value_of(SymbolId symbol) const;
  std::string conjunction(const std::vector<Condition>& parts);
  std::string text(const Modality& modality);

  const Task& task_;
  bool plain_;
  std::vector<std::string> slots_;
};

}  // namespace sofai
