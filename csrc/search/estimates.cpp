#include "search/estimates.h"

#include "heuristics/ff.h"
#include "heuristics/landmark_count.h"
#include "heuristics/lm_cut.h"

namespace sofai {

std::map<std::string, double> estimate_initial_state(TaskModel& model, Deadline& deadline) {
  if (!model.ground(deadline)) return {};
  std::size_t expansions = 0;
  Scratch scratch(model, /*seed=*/0, deadline, expansions);
  const GroundState& state = scratch.initial_state();
  const auto value_of = [&](const HeuristicFactory& heuristic) {
    return heuristic(scratch, scratch.task.goal)->evaluate(state, kStartState, kNone);
  };

  std::map<std::string, double> estimates;
  estimates["operators"] = scratch.task.operator_count();
  estimates["ff"] = value_of(ff(Weighting::kSteps, Weighting::kSteps));
  estimates["landmarks"] = value_of(landmark_count());
  estimates["lm_cut"] = value_of(lm_cut());
  scratch.prune_with(model.mutexes(deadline));
  estimates["mutex_dead_end"] = scratch.is_known_dead_end(state);
  estimates["lower_bound"] = -std::numeric_limits<double>::infinity();
  if (scratch.task.numbers->is_monotone) {
    estimates["lower_bound"] = scratch.transitions.final_cost(state) + value_of(lm_cut());
  }
  return estimates;
}

}  // namespace sofai
