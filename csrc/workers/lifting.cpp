#include "workers/lifting.h"

#include "compile/expansion.h"
#include "lifted/goal_by_goal.h"
#include "lifted/search.h"
#include "policy/proposals.h"
#include "sim/shorten.h"

namespace sofai {
namespace {

// A plan of the lifted task is shortened for about 2 ms, and then for this part of the work that it
// took.
constexpr double kLeastShortening = 700'000, kShorteningShare = 0.5;

// A planner that is on course gets this many times its share.
constexpr double kBoostOnCourse = 4;

lifted::Progress progress_of(Worker& worker) {
  const auto boost = [&worker](bool is_on_course) {
    worker.job.boost = is_on_course ? kBoostOnCourse : 1;
  };
  return {worker.record.expansions, worker.record.fewest_open_goals, boost};
}

// False if the plan cannot be scheduled.
bool offer_shortened(Worker& worker, const Plan& plan) {
  const double work = kLeastShortening + kShorteningShare * worker.deadline.ticks();
  const Plan shorter = shorten(worker.model.task, plan, worker.deadline.portion_of_work(work));
  return worker.offer_lifted(shorter) || worker.offer_lifted(plan);
}

void run_lifted_search(Worker& worker, lifted::Search::Settings settings) {
  std::optional<ScheduleMaker> schedules;
  if (worker.temporal && !worker.temporal->timed_literals.empty()) {
    schedules.emplace(*worker.temporal, worker.deadline);
    settings.end_of = [&](const Plan& steps) { return schedules->end_of(steps); };
  }
  const std::optional<Task> expanded = with_expanded_goals(worker.model.task, worker.deadline);
  lifted::Search search(expanded ? *expanded : worker.model.task, std::move(settings),
                        progress_of(worker), worker.deadline);
  while (const std::optional<Plan> plan = search.next_plan()) {
    if (offer_shortened(worker, *plan)) return;
  }
  if (!worker.temporal) worker.prove(Proof::kNoCheaperSolution);
}

}  // namespace

void search_lifted(Worker& worker) { run_lifted_search(worker, {/*uses_relaxed_plans=*/true}); }

void search_lifted_by_width(Worker& worker) { run_lifted_search(worker, {}); }

void search_lifted_by_policy(Worker& worker) {
  const auto policy = worker.read([](const Blackboard& board) { return board.policy; });
  Proposals proposals(worker.model.task, policy, worker.deadline);
  lifted::Search::Settings settings;
  settings.guide = [&](const State& state, Span<ObjectId> focus) {
    return proposals.from(state, focus);
  };
  run_lifted_search(worker, std::move(settings));
}

Worker::Body ground_parts(BestFirstSearch::Settings settings) {
  return [settings](Worker& worker) {
    BestFirstSearch::Settings seeded = settings;
    seeded.seed = worker.seed(0);
    const auto memory = std::make_shared<MemoryBudget>(MemoryScope::limit(), worker.model.memory);
    const std::optional<Task> expanded = with_expanded_goals(worker.model.task, worker.deadline);
    lifted::GoalByGoal planner(expanded ? *expanded : worker.model.task, seeded, memory,
                               progress_of(worker), worker.deadline);
    if (const std::optional<Plan> plan = planner.find_plan()) offer_shortened(worker, *plan);
  };
}

}  // namespace sofai
