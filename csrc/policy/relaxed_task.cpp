#include "policy/relaxed_task.h"

namespace sofai {

RelaxedTask::RelaxedTask(const GroundModel& model, Deadline& deadline)
    : ground(*model.task),
      relaxation(model.relaxation),
      planner(relaxation, Weighting::kCosts, /*seed=*/0, deadline),
      deadline_(deadline),
      transitions_(model.index, deadline) {
  empty_state_.bits.resize(words_for(ground.facts.size()));
  empty_state_.values = ground.numbers->initial_values;
  fact_numbers_.reserve(ground.atoms.size());
  for (const FactId fact : ground.facts.ids()) {
    deadline.tick(4);
    if (fact < ground.atoms.size()) fact_numbers_[ground.atoms[fact]] = fact;
    if (ground.facts[fact].kind == Fact::kNegatedFluent) empty_state_.add(fact);
  }
  const std::vector<Atom>& fluents = ground.numbers->fluents;
  for (const VariableId variable : Ids<VariableId>(fluents.size())) {
    variables_[fluents[variable]] = variable;
  }
}

bool RelaxedTask::explore(const State& lifted) {
  deadline_.tick(2 * (lifted.facts.size() + lifted.values.size()));
  state = empty_state_;
  for (const Atom atom : lifted.facts) {
    const FactId* fact = fact_numbers_.find(atom);
    if (!fact) continue;
    state.add(*fact);
    if (const FactId negation = ground.facts[*fact].negation; negation != kNone)
      state.remove(negation);
  }
  for (const auto& [fluent, value] : lifted.values) {
    if (const VariableId* variable = variables_.find(fluent)) state.values[*variable] = value;
  }
  transitions_.complete(state);
  planner.start_from(state);
  return planner.costs.explore(state, ground.goal);
}

}  // namespace sofai
