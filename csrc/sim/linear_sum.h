// An expression as a constant, plus multiples of functions and of the plan's length.
#pragma once

#include <optional>
#include <vector>

#include "pddl/task.h"

namespace sofai {

struct LinearSum {
  struct Term {
    double factor;
    const Pattern* function;  // in the task
  };

  bool is_constant() const { return terms.empty() && per_step == 0; }
  void add(const LinearSum& other, double factor);

  double constant = 0;
  double per_step = 0;
  std::vector<Term> terms;
};

// Nothing if the expression multiplies functions with each other, or divides by one.
std::optional<LinearSum> linear_sum(const Expression& expression);

// The task's metric as a sum to minimise, in which static functions count as their values.
std::optional<LinearSum> linear_metric(const Task& task);

}  // namespace sofai
