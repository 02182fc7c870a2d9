#include "ground/costs.h"

namespace sofai {
namespace {

struct Role {
  bool is_in_state = false;  // its value can decide whether an operator is applicable
  bool is_in_metric = false;
  bool is_updated = false;
  bool is_sum = true;  // the metric is linear in it, and it is only increased or decreased
  bool is_cost = true;
  double weight = 0;  // what one more of it adds to the plan's cost
};

double cost_of(const GroundUpdate& update, const Role& role) {
  const double sign = update.kind == Update::kIncrease ? 1 : -1;
  return role.weight * sign * update.amount.constant;
}

template <class Visit>
void each_update(const GroundTask& task, Deadline& deadline, Visit visit) {
  for (const EffectId effect : task.updates.ids()) {
    deadline.tick(1 + 4 * task.updates[effect].size());
    for (const GroundUpdate& update : task.updates[effect]) visit(update);
  }
}

Buffer<Role, VariableId> find_roles(const GroundTask& task, Deadline& deadline) {
  const Numbers& numbers = *task.numbers;
  Buffer<Role, VariableId> roles(deadline, numbers.initial_values.size(), {});
  const auto keep_in_state = [&](VariableId variable) {
    deadline.tick();
    roles[variable].is_in_state = true;
  };
  for (const VariableId variable : roles.ids()) {
    // Increasing it fails until an assignment has given it a value.
    if (std::isnan(numbers.initial_values[variable])) keep_in_state(variable);
  }
  for (const Comparison& comparison : numbers.comparisons) {
    numbers.each_variable(comparison, keep_in_state);
  }
  const LinearForm metric = LinearForm::of(numbers, numbers.metric);
  for (const auto& [variable, weight] : metric.summands) {
    roles[variable].weight = numbers.metric_sign * weight;
  }
  for (const VariableId variable : metric.opaque) roles[variable].is_sum = false;
  numbers.each_variable(numbers.metric,
                        [&](VariableId variable) { roles[variable].is_in_metric = true; });
  each_update(task, deadline, [&](const GroundUpdate& update) {
    numbers.each_variable(update.amount, keep_in_state);
    Role& role = roles[update.variable];
    role.is_updated = true;
    role.is_sum &= is_additive(update.kind);
    role.is_cost &= update.amount.is_constant() && cost_of(update, role) >= 0;
  });
  for (Role& role : roles) role.is_cost &= role.is_sum && !role.is_in_state;
  return roles;
}

// Whether a quantity is sure never to be negative, given the variables that never are.
bool is_never_negative(const Numbers& numbers, Quantity quantity, const std::vector<bool>& known) {
  if (quantity.is_constant()) return !(quantity.constant < 0);
  for (const Instruction& step : numbers.programs[quantity.program]) {
    if (step.kind == Instruction::kConstant && step.constant < 0) return false;
    if (step.kind == Instruction::kVariable && !known[step.variable()]) return false;
    if (step.kind == Instruction::kOperation && step.operand == Update::kDecrease) return false;
  }
  return true;
}

// Whether no update can lower the metric, as with a toll that depends on the load.
bool is_monotone(const GroundTask& task, Deadline& deadline) {
  const Numbers& numbers = *task.numbers;
  const LinearForm metric = LinearForm::of(numbers, numbers.metric);
  if (!metric.is_linear() || std::isnan(numbers.value(numbers.metric, numbers.initial_values))) {
    return false;
  }
  std::vector<bool> never_negative;
  for (const double value : numbers.initial_values) never_negative.push_back(!(value < 0));
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    each_update(task, deadline, [&](const GroundUpdate& update) {
      if (!never_negative[update.variable]) return;
      const bool rises = update.kind != Update::kDecrease;
      if (rises && is_never_negative(numbers, update.amount, never_negative)) return;
      never_negative[update.variable] = false;
      has_changed = true;
    });
  }
  bool never_falls = true;
  each_update(task, deadline, [&](const GroundUpdate& update) {
    const double weight = numbers.metric_sign * metric.weight_of(update.variable);
    if (weight == 0) return;
    never_falls &= update.kind == (weight > 0 ? Update::kIncrease : Update::kDecrease);
    never_falls &= is_never_negative(numbers, update.amount, never_negative);
  });
  return never_falls;
}

}  // namespace

void turn_counters_into_costs(GroundTask& task, Deadline& deadline) {
  const Buffer<Role, VariableId> roles = find_roles(task, deadline);
  Rows<GroundUpdate, EffectId> remaining(deadline);
  Buffer<GroundUpdate> row(deadline);
  for (const EffectId effect : task.updates.ids()) {
    row.clear();
    for (const GroundUpdate& update : task.updates[effect]) {
      deadline.tick(2);
      const Role& role = roles[update.variable];
      if (role.is_cost) {
        task.costs[effect] += cost_of(update, role);
      } else {
        row.push_back(update);
      }
    }
    remaining.push_back(row);
  }
  task.updates.swap(remaining);

  Numbers& numbers = *task.numbers;
  for (const VariableId variable : roles.ids()) {
    const Role& role = roles[variable];
    if (role.is_cost || !role.is_updated) continue;
    numbers.has_final_cost |= role.is_in_metric;
    if (role.is_in_state) {
      numbers.state_variables.push_back(variable);
    } else if (role.is_in_metric) {
      numbers.metric_variables.push_back(variable);
      if (!role.is_sum) numbers.metric_weights.reset();
      if (numbers.metric_weights) numbers.metric_weights->push_back(role.weight);
    }
  }
  if (numbers.has_final_cost) numbers.is_monotone = is_monotone(task, deadline);
}

bool are_costs_whole(const GroundTask& task) {
  const auto is_whole = [](double cost) { return cost == std::floor(cost); };
  return std::all_of(task.costs.begin(), task.costs.end(), is_whole);
}

double finest_cost_scale(const GroundTask& task, double dearest) {
  double highest = 0;
  for (const double cost : task.costs) highest = std::max(highest, cost);
  return std::exp2(std::min(100.0, std::floor(std::log2(dearest / highest))));
}

double whole_cost_scale(const GroundTask& task) {
  for (double scale = 1; scale <= kDearestWholeCost; scale *= 10) {
    const auto is_exact = [&](double cost) {
      return cost * scale <= kDearestWholeCost &&
             whole_cost(cost, scale) >= cost * scale * (1 - 4e-15);
    };
    if (std::all_of(task.costs.begin(), task.costs.end(), is_exact)) return scale;
  }
  return finest_cost_scale(task, kDearestWholeCost);
}

}  // namespace sofai
