#include "explain/approach.h"

#include "explain/wording.h"
#include "heuristics/ff.h"
#include "pddl/printer.h"
#include "search/best_first.h"
#include "validate/diagnosis.h"

namespace sofai {
namespace {

// The search only picks an example, so it gets about 20 ms.
constexpr std::int64_t kMostWork = 5'000'000;

// The way to the state with the shortest relaxed plan. Nothing if the start has none.
std::optional<Path> path_to_nearest_state(Scratch& scratch) {
  const BestFirstSearch::Settings greedy{{ff(Weighting::kSteps, Weighting::kSteps)}};
  BestFirstSearch search(scratch, greedy, scratch.initial_state(), scratch.task.goal);
  const std::int64_t end = scratch.work() + kMostWork;
  while (scratch.work() < end) {
    const Search::Outcome outcome = search.step();
    if (outcome == Search::kFound) return search.path();
    if (outcome != Search::kSearching) break;
  }
  return search.best_attempt();
}

// Takes the relaxed plan's steps for as long as one applies. The result is the first that is left.
std::optional<OperatorId> follow_relaxed_plan(Scratch& scratch, GroundState& state, Path& path) {
  RelaxedPlanner& planner = scratch.planner(Weighting::kSteps);
  planner.plan(state, scratch.task.goal);
  std::vector<RelaxedStep> steps(planner.steps().begin(), planner.steps().end());
  for (auto step = steps.begin(); step != steps.end();) {
    if (!scratch.transitions.try_to_apply(step->op, state)) {
      ++step;
      continue;
    }
    path.push_back(step->op);
    if (--step->repetitions == 0) steps.erase(step);
    step = steps.begin();
  }
  return steps.empty() ? std::nullopt : std::optional(steps[0].op);
}

// What the validator misses, at the plan's last step or else at its end.
std::string unmet_in(const Task& task, const Plan& plan, Deadline& deadline) {
  const Printer printer(task);
  std::string text;
  for (std::size_t step = 0; step < plan.size(); ++step) {
    deadline.tick(32);
    text += printer.step(plan.action(step), plan.arguments(step).begin()) + "\n";
  }
  Validator validator(task, deadline);
  const Diagnosis diagnosis = diagnose(validator, validator.check(text, deadline), deadline);
  const bool is_stuck = !diagnosis.precondition.empty() || !diagnosis.detail.empty();
  const std::vector<Unmet>& unmet = is_stuck ? diagnosis.precondition : diagnosis.goals;
  if (unmet.empty()) return diagnosis.detail;
  const std::string values = unmet[0].values.empty() ? "" : ", as " + unmet[0].values;
  return unmet[0].text + " does not hold" + values;
}

}  // namespace

std::vector<std::string> nearest_approach(TaskModel& model, Deadline& deadline) {
  if (!model.ground(deadline)) return {};
  const Task& task = model.task;
  std::size_t expansions = 0;
  Scratch scratch(model, /*seed=*/0, deadline, expansions);
  std::optional<Path> path = path_to_nearest_state(scratch);
  if (!path) return {};
  GroundState state = scratch.initial_state();
  for (const OperatorId op : *path) scratch.transitions.apply(op, state);
  const std::optional<OperatorId> next = follow_relaxed_plan(scratch, state, *path);
  if (path->empty()) return {};
  const std::string steps = steps_shown(task, scratch.task.plan_of(*path));
  std::string stop = "Then ";
  if (next) {
    stop += steps_shown(task, scratch.task.plan_of({*next})) + " would be next, but ";
    path->push_back(*next);
  }
  const std::string unmet = unmet_in(task, scratch.task.plan_of(*path), deadline);
  if (unmet.empty()) return {};
  return {"One can get this far towards it: " + steps + ".", stop + unmet + "."};
}

}  // namespace sofai
