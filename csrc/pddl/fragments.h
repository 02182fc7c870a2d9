// Reads single parts of a problem from text: a fact, a goal or a metric. Faults are ParseErrors.
#pragma once

#include "pddl/constraint_reader.h"
#include "pddl/named_state.h"

namespace sofai {

// The words of "(at r0 w1)", "at r0 w1" or "at(r0, w1)".
std::vector<std::string> read_atom(std::string_view text, Deadline& deadline);

// "(open)", "(not (open))", "(= (price) 3)" or "(= (loc t1) depot)".
NamedChange read_change(std::string_view text, Deadline& deadline);

// Reads formulas over the names of a task that is being edited. Their patterns are not compiled.
class FragmentReader {
 public:
  FragmentReader(Task& task, Deadline& deadline);

  // The conjuncts of one or more conditions in parentheses. Preferences among them go into the
  // task's constraints, as does all that the next one reads.
  std::vector<Condition> goals(std::string_view text);
  void read_constraints(std::string_view text);
  // "minimize (total-cost)", alone or inside (:metric ...).
  Metric metric(std::string_view text);

 private:
  void pass_on_new_declarations();
  void pass_on_either_type(TypeId id);

  Task& task_;
  Deadline& deadline_;
  Task declared_;  // the task's names, declared again because the parser's tables are gone
  Declarations declarations_;
  FormulaReader formulas_;
  ConstraintReader constraints_;
};

}  // namespace sofai
