// The numeric side of a ground task: variables, and the expressions and comparisons over them.
#pragma once

#include <optional>
#include <vector>

#include "ground/storage.h"
#include "sim/arithmetic.h"

namespace sofai {

using Values = std::vector<double>;  // by variable

// A number as part of a key.
inline std::uint64_t bits_of(double number) {
  std::uint64_t bits;
  std::memcpy(&bits, &number, sizeof bits);
  return bits;
}

// A constant, or else a program of the task's Numbers.
struct Quantity {
  bool is_constant() const { return program == kNone; }

  double constant = 0;
  std::uint32_t program = kNone;
};

// One step of a program in postfix notation.
struct Instruction {
  enum Kind : std::uint32_t { kConstant, kVariable, kOperation };

  bool operator==(const Instruction& other) const {
    return std::memcmp(this, &other, sizeof other) == 0;
  }

  VariableId variable() const {
    assert(kind == kVariable);
    return VariableId(operand);
  }

  Kind kind;
  std::uint32_t operand;  // a variable, or the Update::Kind of an operation
  double constant;
};

// left > right, or left >= right. Every other relation is written with these.
struct Comparison {
  Quantity left, right;
  bool is_strict;
};

struct GroundUpdate {
  VariableId variable;
  Update::Kind kind;
  Quantity amount;
};

struct Numbers {
  explicit Numbers(Deadline& deadline) : programs(deadline), comparisons(deadline) {}

  // kUndefined where a variable has no value or a result is not finite.
  double value(Quantity quantity, const Values& values) const {
    return quantity.is_constant() ? quantity.constant : run(quantity.program, values);
  }

  bool holds(const Comparison& comparison, const Values& values) const {
    const double left = value(comparison.left, values);
    const double right = value(comparison.right, values);
    const double tolerance = tolerance_between(left, right);
    return comparison.is_strict ? left - right > tolerance : right - left <= tolerance;
  }

  // Calls `visit` on each variable that a quantity reads, once for each time that it does.
  template <class Visit>
  void each_variable(Quantity quantity, Visit&& visit) const {
    if (quantity.is_constant()) return;
    for (const Instruction& instruction : programs[quantity.program]) {
      if (instruction.kind == Instruction::kVariable) visit(instruction.variable());
    }
  }

  template <class Visit>
  void each_variable(const Comparison& comparison, Visit&& visit) const {
    each_variable(comparison.left, visit);
    each_variable(comparison.right, visit);
  }

  double run(std::uint32_t program, const Values& values) const;

  Interner<Instruction> programs;
  Buffer<Comparison> comparisons;
  Values initial_values;
  std::vector<Atom> fluents;  // by variable, except for the last one, which counts steps

  // A plan's cost is the sum of its effects' costs, plus `metric_sign` times `metric` in its last
  // state. A counter that has been turned into such costs keeps its initial value.
  Quantity metric;
  double metric_sign = 1;       // -1 to maximise, so that a lower cost is always better
  bool has_final_cost = false;  // whether `metric` differs from state to state
  bool is_monotone = true;      // whether it is certain that no step lowers the cost

  // A variable that is in neither list never changes, or is never read.
  std::vector<VariableId> state_variables;   // those that decide what is applicable
  std::vector<VariableId> metric_variables;  // the others that the metric reads
  // If each of those is only increased or decreased, and the metric is linear in it: what one more
  // of it adds to the cost. A step's cost then does not depend on their values.
  std::optional<std::vector<double>> metric_weights = std::vector<double>();
};

// constant + the sum of weight * variable, plus a rest that depends on the `opaque` variables.
struct LinearForm {
  struct Summand {
    VariableId variable;
    double weight;
  };

  static LinearForm of(const Numbers& numbers, Quantity quantity);
  static LinearForm of(const Numbers& numbers, const Comparison& comparison);  // left - right

  void add(const LinearForm& other, double factor);
  double weight_of(VariableId variable) const;
  bool reads(VariableId variable) const;  // among the summands
  bool is_linear() const { return opaque.empty(); }
  bool is_constant() const { return opaque.empty() && summands.empty(); }

  double constant = 0;
  std::vector<Summand> summands;  // one for each variable
  std::vector<VariableId> opaque;
};

}  // namespace sofai
