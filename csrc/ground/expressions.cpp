#include "ground/expressions.h"

namespace sofai {

ExpressionGrounder::ExpressionGrounder(const Task& task, const Grounding& grounding,
                                       Numbers& numbers, Deadline& deadline)
    : task_(task),
      grounding_(grounding),
      numbers_(numbers),
      deadline_(deadline),
      total_time_(grounding.updated_fluents.size()) {
  for (const VariableId variable : Ids<VariableId>(total_time_)) {
    deadline_.tick(8);
    numbers.fluents.push_back(grounding.updated_fluents[variable]);
    numbers.initial_values.push_back(initial_value(grounding.updated_fluents[variable]));
  }
  numbers.initial_values.resize(total_time_ + (task.is_temporal ? 2 : 1));
  Expression length;
  length.kind = Expression::kTotalTime;
  numbers.metric = ground(task.metric ? task.metric->expression : length, Binding{});
  if (task.metric && !task.metric->minimize) numbers.metric_sign = -1;
}

Quantity ExpressionGrounder::ground(const Expression& expression, const Binding& binding) {
  program_.clear();
  emit(expression, binding);
  if (program_.size() == 1 && program_[0].kind == Instruction::kConstant) {
    return {program_[0].constant, kNone};
  }
  return {0, numbers_.programs.insert(program_).first};
}

GroundUpdate ExpressionGrounder::ground(const Update& update, const Binding& binding) {
  const VariableId variable = grounding_.find_variable(update.function.ground(binding));
  assert(variable != kNone);
  return {variable, update.kind, ground(update.amount, binding)};
}

void ExpressionGrounder::emit(const Expression& expression, const Binding& binding) {
  deadline_.tick(4);
  if (expression.kind == Expression::kNumber) {
    program_.push_back({Instruction::kConstant, 0, expression.number});
  } else if (expression.kind == Expression::kTotalTime) {
    is_counting_steps_ = !task_.is_temporal;
    program_.push_back({Instruction::kVariable, total_time_, 0});
  } else if (expression.kind == Expression::kDuration) {
    program_.push_back({Instruction::kVariable, duration(), 0});
  } else if (expression.kind == Expression::kFunction) {
    const Atom fluent = expression.function.ground(binding);
    const bool is_static = expression.function.source == Source::kStaticValue;
    const VariableId variable = is_static ? kNone : grounding_.find_variable(fluent);
    if (variable == kNone) {
      program_.push_back({Instruction::kConstant, 0, initial_value(fluent)});
    } else {
      program_.push_back({Instruction::kVariable, variable, 0});
    }
  } else {
    emit(expression.operands[0], binding);
    for (std::size_t index = 1; index < expression.operands.size(); ++index) {
      emit(expression.operands[index], binding);
      emit_operation(update_for(expression.kind));
    }
  }
}

// An operation on two constants is done at once.
void ExpressionGrounder::emit_operation(Update::Kind operation) {
  const Instruction& right = program_.back();
  Instruction& left = program_[program_.size() - 2];
  if (left.kind != Instruction::kConstant || right.kind != Instruction::kConstant) {
    program_.push_back({Instruction::kOperation, operation, 0});
    return;
  }
  const double result = updated(operation, left.constant, right.constant);
  left.constant = std::isfinite(result) ? result : kUndefined;
  program_.pop_back();
}

double ExpressionGrounder::initial_value(Atom fluent) const {
  if (const double* value = task_.static_value_map.find(fluent)) return *value;
  const std::vector<Value>& values = task_.initial.values;
  const auto is_before = [](const Value& value, Atom wanted) { return value.first < wanted; };
  const auto found = std::lower_bound(values.begin(), values.end(), fluent, is_before);
  if (found != values.end() && found->first == fluent) return found->second;
  for (const auto& [tally, value] : task_.tallies) {
    if (tally == fluent) return value;
  }
  return kUndefined;
}

}  // namespace sofai
