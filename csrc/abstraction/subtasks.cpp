#include "abstraction/subtasks.h"

namespace sofai {

std::optional<Subtask> landmark_subtask(const SasTask& task, FiniteFact landmark,
                                        Deadline& deadline) {
  if (task.initial_state[landmark.variable] == landmark.value) return std::nullopt;
  std::vector<std::vector<bool>> is_reached;
  for (const FiniteId variable : task.variables.ids()) {
    deadline.tick(16);
    is_reached.emplace_back(task.variables.domain_size(variable))[task.initial_state[variable]] =
        true;
  }
  const auto are_reached = [&](Span<FiniteFact> facts) {
    deadline.tick(1 + facts.size());
    return std::all_of(facts.begin(), facts.end(),
                       [&](FiniteFact fact) { return is_reached[fact.variable][fact.value]; });
  };
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const SasOperatorId op : task.effects.ids()) {
      if (are_reached(task.effects[op]) || !are_reached(task.preconditions[op])) continue;
      if (value_in(task.effects[op], landmark.variable) == landmark.value) continue;
      for (const auto [variable, value] : task.effects[op]) is_reached[variable][value] = true;
      has_grown = true;
    }
  }
  if (are_reached(task.goal)) return std::nullopt;

  Subtask subtask{Subtask::kAnyFact, {}};
  for (const FiniteId variable : task.variables.ids()) {
    if (task.is_left_out(variable)) continue;
    for (const FiniteValue value : task.values(variable)) {
      if (!is_reached[variable][value]) subtask.facts.push_back({variable, value});
    }
  }
  return subtask;
}

}  // namespace sofai
