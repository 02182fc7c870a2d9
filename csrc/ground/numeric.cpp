#include "ground/numeric.h"

namespace sofai {
namespace {

LinearForm scaled(const LinearForm& form, double factor) {
  LinearForm result;
  result.add(form, factor);
  return result;
}

LinearForm combined(Update::Kind operation, LinearForm left, const LinearForm& right) {
  if (is_additive(operation)) {
    left.add(right, operation == Update::kIncrease ? 1 : -1);
    return left;
  }
  if (operation == Update::kScaleUp && left.is_constant()) return scaled(right, left.constant);
  if (operation == Update::kScaleUp && right.is_constant()) return scaled(left, right.constant);
  if (right.is_constant() && right.constant != 0) return scaled(left, 1 / right.constant);
  left.add(right, 1);
  LinearForm result;
  result.opaque = std::move(left.opaque);
  for (const LinearForm::Summand& summand : left.summands) {
    result.opaque.push_back(summand.variable);
  }
  return result;
}

}  // namespace

double Numbers::run(std::uint32_t program, const Values& values) const {
  // Operations take two operands, so each level of nesting leaves one value waiting.
  double stack[kMaxNesting + 2];
  std::size_t size = 0;
  double top = 0;
  for (const Instruction& instruction : programs[program]) {
    if (instruction.kind == Instruction::kOperation) {
      top = updated(static_cast<Update::Kind>(instruction.operand), stack[--size], top);
      if (!std::isfinite(top)) return kUndefined;
      continue;
    }
    assert(size < std::size(stack));
    stack[size++] = top;
    const bool is_variable = instruction.kind == Instruction::kVariable;
    top = is_variable ? values[instruction.variable()] : instruction.constant;
  }
  return top;
}

LinearForm LinearForm::of(const Numbers& numbers, Quantity quantity) {
  if (quantity.is_constant()) return {quantity.constant, {}, {}};
  std::vector<LinearForm> stack;
  for (const Instruction& instruction : numbers.programs[quantity.program]) {
    if (instruction.kind == Instruction::kConstant) {
      stack.push_back({instruction.constant, {}, {}});
    } else if (instruction.kind == Instruction::kVariable) {
      stack.push_back({0, {{instruction.variable(), 1}}, {}});
    } else {
      const LinearForm right = std::move(stack.back());
      stack.pop_back();
      const auto operation = static_cast<Update::Kind>(instruction.operand);
      stack.back() = combined(operation, std::move(stack.back()), right);
    }
  }
  return std::move(stack.back());
}

LinearForm LinearForm::of(const Numbers& numbers, const Comparison& comparison) {
  LinearForm difference = of(numbers, comparison.left);
  difference.add(of(numbers, comparison.right), -1);
  return difference;
}

void LinearForm::add(const LinearForm& other, double factor) {
  constant += factor * other.constant;
  opaque.insert(opaque.end(), other.opaque.begin(), other.opaque.end());
  for (const Summand& added : other.summands) {
    const auto is_same = [&](const Summand& own) { return own.variable == added.variable; };
    const auto own = std::find_if(summands.begin(), summands.end(), is_same);
    if (own == summands.end()) {
      summands.push_back({added.variable, factor * added.weight});
    } else {
      own->weight += factor * added.weight;
    }
  }
}

bool LinearForm::reads(VariableId variable) const {
  const auto is_it = [&](const Summand& summand) { return summand.variable == variable; };
  return std::any_of(summands.begin(), summands.end(), is_it);
}

double LinearForm::weight_of(VariableId variable) const {
  for (const Summand& summand : summands) {
    if (summand.variable == variable) return summand.weight;
  }
  return 0;
}

}  // namespace sofai
