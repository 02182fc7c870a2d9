// Reads the parts of a durative action (Fox and Long, "PDDL2.1", JAIR 2003).
#pragma once

#include "pddl/formula_reader.h"

namespace sofai {

class TimedReader {
 public:
  explicit TimedReader(FormulaReader& formulas) : formulas_(formulas) {}

  // The action's parameters must be in scope.
  void read(std::optional<Node> duration, std::optional<Node> condition, std::optional<Node> effect,
            Action& action);

 private:
  void read_constraints(Node node, Moment moment, std::vector<Condition>& constraints);
  void read_conditions(Node node, std::vector<Condition>& conditions);
  void read_universal_condition(Node node, std::vector<Condition>& conditions);
  void read_effects(Node node, Effect frame, std::vector<Effect>& effects);
  void read_timed_effect(Node node, Effect frame, std::vector<Effect>& effects);

  void read_preference(Node node, std::optional<Moment> moment, std::vector<Variable> variables);

  FormulaReader& formulas_;
  // While the action's own conditions are read: the effects that count its violated preferences,
  // and the variables of the quantifiers around the node.
  std::vector<Effect>* counting_ = nullptr;
  std::vector<Variable> quantified_;
};

}  // namespace sofai
