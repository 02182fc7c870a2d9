#include "abstraction/sas_task.h"

#include "ground/costs.h"

namespace sofai {

SasTask::SasTask(const GroundTask& task, const FiniteVariables& variables, const Mutexes& mutexes,
                 Deadline& deadline)
    : variables(variables),
      cost_scale(whole_cost_scale(task)),
      initial_state(variables.size(), kNoFact),
      preconditions(deadline),
      effects(deadline),
      changers(deadline),
      readers(deadline),
      mutexes_(mutexes),
      is_left_out_(variables.size()),
      first_values_(variables.size(), kNoFact) {
  find_left_out(task, deadline);
  set_goal(task, deadline);
  for (const FactId fact : task.initial_facts) {
    const auto [variable, value] = variables[fact];
    initial_state[variable] = value;
    if (!is_left_out_[variable]) first_values_[variable] = kNoFact + 1;
  }

  std::vector<OperatorId> origins;
  std::vector<FiniteFact> row;
  for (const OperatorId op : task.operators()) {
    if (mutexes.is_forbidden(op)) continue;
    find_effects(task, op, row);
    deadline.tick(8 + 8 * row.size());
    if (row.empty()) continue;
    for (const auto [variable, value] : row) {
      if (value == kNoFact) first_values_[variable] = kNoFact;
    }
    origins.push_back(op);
    effects.push_back(row);
    costs.push_back(whole_cost(task.least_cost(op), cost_scale));
  }

  for (const SasOperatorId id : effects.ids()) {
    const Span<FactId> precondition = task.preconditions[origins[id]];
    row.clear();
    add_kept(precondition, row);
    for (const FiniteFact& effect : effects[id]) {
      deadline.tick(2 + precondition.size());
      if (value_in(row, effect.variable) != kNone) continue;
      deadline.tick(variables.domain_size(effect.variable));
      const FiniteValue value = only_value_beside(precondition, effect.variable);
      if (value != kNone) row.push_back({effect.variable, value});
    }
    preconditions.push_back(row);
  }
  index_mentions(deadline);
}

void SasTask::find_left_out(const GroundTask& task, Deadline& deadline) {
  for (const OperatorId op : task.operators()) {
    for (const EffectId effect : task.effects_of(op)) {
      deadline.tick(2);
      if (effect == task.first_effect(op)) continue;
      for (const FactId fact : task.adds[effect]) is_left_out_[variables[fact].variable] = true;
      for (const FactId fact : task.deletes[effect]) is_left_out_[variables[fact].variable] = true;
    }
  }
}

void SasTask::set_goal(const GroundTask& task, Deadline& deadline) {
  add_kept(task.goal, goal);
  goal_values_.assign(variables.size(), kNone);
  for (const auto [variable, value] : goal) goal_values_[variable] = value;
  beside_goal_.assign(words_for(task.facts.size()), ~Word{0});
  for (const FactId fact : task.goal) {
    deadline.tick(beside_goal_.size());
    for (std::size_t word = 0; word < beside_goal_.size(); ++word) {
      beside_goal_[word] &= mutexes_.compatible_with(fact)[word];
    }
  }
}

// Of two values for one variable it keeps the first. Only a dead end has both.
void SasTask::add_kept(Span<FactId> facts, std::vector<FiniteFact>& out) const {
  for (const FactId fact : facts) {
    const FiniteId variable = variables[fact].variable;
    if (variable == kNone || is_left_out_[variable] || value_in(out, variable) != kNone) continue;
    out.push_back(variables[fact]);
  }
}

void SasTask::find_effects(const GroundTask& task, OperatorId op,
                           std::vector<FiniteFact>& out) const {
  out.clear();
  add_kept(task.adds[task.first_effect(op)], out);
  for (const FactId fact : task.deletes[task.first_effect(op)]) {
    const FiniteId variable = variables[fact].variable;
    if (is_left_out_[variable] || value_in(out, variable) != kNone) continue;
    if (mutexes_.are_mutex(fact, fact)) continue;
    if (!mutexes_.is_mutex_with_any(fact, task.preconditions[op]))
      out.push_back({variable, kNoFact});
  }
}

// kNone unless the mutexes leave just one.
FiniteValue SasTask::only_value_beside(Span<FactId> precondition, FiniteId variable) const {
  FiniteValue only = kNone;
  for (const FiniteValue value : values(variable)) {
    if (value != kNoFact &&
        mutexes_.is_mutex_with_any(variables.fact({variable, value}), precondition)) {
      continue;
    }
    if (std::exchange(only, value) != kNone) return kNone;
  }
  return only;
}

void SasTask::index_mentions(Deadline& deadline) {
  const auto index = [&](Rows<Mention, FiniteId>& rows, const auto& facts, bool are_changers) {
    rows.group(variables.size(), deadline, [&](auto put) {
      for (const SasOperatorId op : facts.ids()) {
        for (const FiniteFact& fact : facts[op]) {
          deadline.tick(facts[op].size());
          const Mention found = mention(op, fact.variable);
          if ((found.sets != kNone) == are_changers) put(fact.variable, found);
        }
      }
    });
  };
  index(changers, effects, true);
  index(readers, preconditions, false);
}

bool SasTask::has_values_of(FiniteState state) const {
  bool has_all = true;
  for (const FiniteId variable : variables.ids())
    has_all &= state[variable] >= first_values_[variable];
  return has_all;
}

}  // namespace sofai
