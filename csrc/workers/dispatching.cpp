#include "workers/dispatching.h"

#include "dispatch/dispatcher.h"

namespace sofai {
namespace {

// What its share is multiplied by when it is behind, ahead, and far ahead of the sequential
// searches.
constexpr double kBoostBehind = 0.1, kBoostAhead = 1, kBoostFarAhead = 8;
// It is far ahead if their best schedule costs this part more.
constexpr double kWideLead = 0.25;
// It counts as behind only after this many rules.
constexpr std::size_t kRulesOfGrace = 4;
// Without a plan by then, it leaves the task to the complete searches. Where timed literals may be
// the cause, each goal earns it further rules.
constexpr std::size_t kMostRulesWithoutPlan = 200, kRulesPerTimedGoal = 40;

double boost_for(Worker& worker, const dispatch::Dispatcher& dispatcher, double own_cost) {
  if (dispatcher.rules_tried() < kRulesOfGrace) return kBoostAhead;
  if (own_cost == Deadline::kNever) return 3 * kBoostBehind;
  const double margin = std::abs(own_cost) * kWideLead;
  if (worker.schedule()->cost < own_cost - margin / 10) return kBoostBehind;
  const std::shared_ptr<const Schedule> rival = worker.schedule_with_path();
  return !rival || rival->cost > own_cost + margin ? kBoostFarAhead : kBoostAhead;
}

}  // namespace

void dispatch_and_anneal(Worker& worker) {
  dispatch::Dispatcher dispatcher(worker.timed_model(), worker.seed(1), worker.deadline);
  const TimedTask& task = worker.timed_model().task;
  const std::size_t timed_goals =
      task.lifted.timed_literals.empty() ? 0 : task.itemised_goal.size();
  const std::size_t most_rules = kMostRulesWithoutPlan + kRulesPerTimedGoal * timed_goals;
  double accepted_cost = Deadline::kNever;
  while (accepted_cost != Deadline::kNever || dispatcher.rules_tried() < most_rules) {
    dispatcher.step();
    ++worker.record.expansions;
    if (!worker.is_offer_due()) continue;
    if (std::optional<TimedPlan> plan = dispatcher.take_plan()) {
      const bool is_final = plan->steps.size() == 0 && task.rewarded_goals.empty();
      const std::optional<double> cost = worker.offer_timed(std::move(*plan));
      if (cost && is_final) return;
      if (cost) accepted_cost = std::min(accepted_cost, *cost);
      if (!cost) dispatcher.disown_plan(accepted_cost);
    }
    worker.job.boost = boost_for(worker, dispatcher, accepted_cost);
  }
}

}  // namespace sofai
