#include "compile/penalties.h"

#include "compile/logic.h"
#include "pddl/analysis.h"
#include "pddl/missing_values.h"
#include "sim/linear_sum.h"

namespace sofai {

using namespace logic;

Penalties::Penalties(const Task& task, TaskEditor& editor) : task_(task), editor_(editor) {
  const std::optional<LinearSum> metric = task.metric ? linear_metric(task) : LinearSum();
  if (metric) {
    weights_.emplace(task.symbols.size());
    for (const auto [factor, function] : metric->terms) (*weights_)[function->symbol] += factor;
  }
  for (const Constraint& constraint : task.constraints) {
    if (constraint.is_hard()) continue;
    is_exact_ &= weights_ && (*weights_)[constraint.violations->symbol] >= 0;
  }
}

bool Penalties::is_penalised(const Pattern& counter) const {
  return !weights_ || (*weights_)[counter.symbol] > 0;
}

// Under a linear metric all penalties go into one counter, since each number slows the search.
Update Penalties::charge(const Pattern& counter) {
  if (!weights_) return {Update::kIncrease, counter, number(1)};
  if (!total_) total_ = add_counter("the penalties");
  return {Update::kIncrease, *total_, number((*weights_)[counter.symbol])};
}

void Penalties::rewrite_metric(bool counts_own_steps) {
  Task& form = editor_.formulas();
  const Expression total_time{Expression::kTotalTime, 0, {}, {}};
  if (!form.metric && counts_own_steps) form.metric = Metric{true, total_time};
  if (!form.metric) return;
  const std::vector<bool> is_changed = symbols_changed_by_actions(form);
  std::optional<Pattern> length;
  Expression& metric = form.metric->expression;
  each_expression(metric, [&](Expression& part) {
    if (part.kind == Expression::kTotalTime && counts_own_steps) {
      if (!length) length = add_counter("the length of the plan");
      part = value_of(*length);
    } else if (part.kind == Expression::kFunction && !is_changed[part.function.symbol] &&
               task_.symbols[part.function.symbol].role == Symbol::kViolations) {
      part = number(initial_value(task_, part.function.base));
    }
  });
  if (total_) {
    const Expression::Kind sign = form.metric->minimize ? Expression::kAdd : Expression::kSubtract;
    metric = operation(std::move(metric), sign, value_of(*total_));
  }
  if (!length) return;
  for (const ActionId id : task_.action_ids()) {
    form.actions[id].effect.updates.push_back({Update::kIncrease, *length, number(1)});
  }
}

Pattern Penalties::add_counter(const char* name) {
  const SymbolId counter = editor_.add_symbol(name, {}, Source::kFluentValue);
  editor_.set_value(counter, {}, 0);
  return pattern_over(counter, {});
}

}  // namespace sofai
