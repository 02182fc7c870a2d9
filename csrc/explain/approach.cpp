#include "explain/approach.h"

#include <queue>

#include "explain/wording.h"
#include "model/scratch.h"
#include "pddl/printer.h"
#include "search/search_space.h"
#include "validate/diagnosis.h"

namespace sofai {
namespace {

// The search only picks an example, so it gets about 20 ms.
constexpr std::int64_t kMostWork = 5'000'000;

// The way to the state with the shortest relaxed plan. Nothing if the start has none.
std::optional<Path> path_to_nearest_state(Scratch& scratch, GroundState& state) {
  RelaxedPlanner& planner = scratch.planner(Weighting::kSteps);
  state = scratch.initial_state();
  if (!planner.plan(state, scratch.task.goal)) return std::nullopt;
  SearchSpace space(scratch.task, false, scratch.deadline);
  using Entry = std::pair<double, StateId>;
  Entry best{planner.length(), space.insert(state, {{kNone, kNone}, 0}).first};
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
  open.push(best);
  Buffer<OperatorId> applicable(scratch.deadline);
  GroundState parent = state;
  const std::int64_t end = scratch.work() + kMostWork;
  while (!open.empty() && scratch.work() < end) {
    const StateId id = open.top().second;
    open.pop();
    space.states.unpack(id, parent);
    scratch.transitions.applicable(parent, applicable);
    for (const OperatorId op : applicable) {
      if (scratch.work() >= end) break;
      state = parent;
      if (!scratch.transitions.apply(op, state)) continue;
      const auto [child, is_new] = space.insert(state, {{id, op}, 0});
      if (!is_new || !planner.plan(state, scratch.task.goal)) continue;
      open.emplace(planner.length(), child);
      best = std::min(best, open.top());
    }
  }
  space.states.unpack(best.second, state);
  return space.path_to(best.second);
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
  GroundState state;
  std::optional<Path> path = path_to_nearest_state(scratch, state);
  if (!path) return {};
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
