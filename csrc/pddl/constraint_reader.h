// Reads trajectory constraints, and the preferences in them, in goals and in actions.
#pragma once

#include "pddl/formula_reader.h"

namespace sofai {

// A preference as it is written: (preference NAME BODY), or without the name.
struct PreferenceNode {
  explicit PreferenceNode(Node node);

  std::string_view name;
  Node body;
};

class ConstraintReader {
 public:
  ConstraintReader(Task& task, Declarations& declarations, FormulaReader& formulas)
      : task_(task), declarations_(declarations), formulas_(formulas) {}

  // These two append to the task's constraints. A goal's conjuncts are returned.
  void read_constraints(Node node, Constraint::Section section);
  std::vector<Condition> read_goal(Node node);

 private:
  void read_constraint(Node node, Constraint frame);
  void read_modalities(Node node, Modality frame, std::vector<Modality>& parts);
  Modality read_modality(Node node, Modality frame);
  void add(Constraint constraint, Node place);
  Pattern mark(Node place, const std::string& name, const std::vector<Variable>& variables,
               bool is_function);

  Task& task_;
  Declarations& declarations_;
  FormulaReader& formulas_;
  std::map<std::string, std::size_t> counts_;  // of the constraints so far, by their text
};

}  // namespace sofai
