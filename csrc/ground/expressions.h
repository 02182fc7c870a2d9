#pragma once

#include "ground/grounding.h"
#include "ground/numeric.h"

namespace sofai {

// Turns numeric expressions into quantities. A fluent that no action changes is a constant.
class ExpressionGrounder {
 public:
  // Also gives `numbers` its variables and its metric.
  ExpressionGrounder(const Task& task, const Grounding& grounding, Numbers& numbers,
                     Deadline& deadline);

  Quantity ground(const Expression& expression, const Binding& binding);
  GroundUpdate ground(const Update& update, const Binding& binding);

  // The variables behind `total-time` and, in a temporal task, ?duration.
  VariableId total_time() const { return total_time_; }
  VariableId duration() const { return VariableId(total_time_ + 1); }
  // The first of those, if the task is sequential and its metric reads it. Each step must add 1.
  VariableId step_counter() const { return is_counting_steps_ ? total_time_ : kNone; }

 private:
  void emit(const Expression& expression, const Binding& binding);
  void emit_operation(Update::Kind operation);
  double initial_value(Atom fluent) const;

  const Task& task_;
  const Grounding& grounding_;
  Numbers& numbers_;
  Deadline& deadline_;
  VariableId total_time_;
  bool is_counting_steps_ = false;
  std::vector<Instruction> program_;
};

}  // namespace sofai
