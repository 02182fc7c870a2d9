#include "model/scratch.h"

namespace sofai {

Scratch::Scratch(TaskModel& model, std::uint64_t seed, Deadline& deadline, std::size_t& expansions)
    : model(model),
      task(*model.ground_model().task),
      relaxation(model.ground_model().relaxation),
      seed(seed),
      deadline(deadline),
      transitions(model.ground_model().index, deadline),
      expansions(expansions),
      ground_(model.ground_model()) {}

RelaxedPlanner& Scratch::planner(Weighting weighting) {
  if (!ground_.has_varied_costs) weighting = Weighting::kSteps;
  std::optional<RelaxedPlanner>& planner = planners_[static_cast<int>(weighting)];
  if (!planner) {
    planner.emplace(relaxation, weighting, seed, deadline);
    if (transitions.mutexes) planner->costs.leave_out_forbidden(*transitions.mutexes);
  }
  return *planner;
}

Lookahead& Scratch::lookahead() {
  if (!lookahead_) lookahead_.emplace(relaxation, transitions, deadline);
  return *lookahead_;
}

void Scratch::prune_with(const Mutexes& mutexes) {
  transitions.mutexes = &mutexes;
  for (std::optional<RelaxedPlanner>& planner : planners_) {
    if (planner) planner->costs.leave_out_forbidden(mutexes);
  }
}

std::optional<double> Scratch::cost_of_plan(const Path& path) {
  GroundState state = initial_state();
  double total = 0;
  for (const OperatorId op : path) {
    const std::optional<double> cost = transitions.try_to_apply(op, state);
    if (!cost) return std::nullopt;
    total += *cost;
  }
  if (!state.has_all(task.goal)) return std::nullopt;
  return total + transitions.final_cost(state);
}

double Scratch::bound_from(double plan_cost) const {
  if (!task.numbers->is_monotone) return std::numeric_limits<double>::infinity();
  return plan_cost - transitions.final_cost(initial_state());
}

std::optional<double> Scratch::advance(OperatorId op, GroundState& state) {
  if (!task.numbers->has_final_cost) return transitions.apply(op, state);
  const double before = transitions.final_cost(state);
  const std::optional<double> cost = transitions.apply(op, state);
  const double rise = transitions.final_cost(state) - before;
  if (cost && std::isfinite(rise) && rise > 0) return *cost + rise;
  return cost;
}

}  // namespace sofai
