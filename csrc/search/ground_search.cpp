#include "search/ground_search.h"

#include "search/elimination.h"
#include "search/improvement.h"
#include "search/policy_jumps.h"
#include "search/rescheduling.h"
#include "search/restarts.h"

namespace sofai {
namespace {

// A first plan is shortened for about 2 ms, and then for this part of the work that it took.
constexpr double kLeastPolishing = 700'000, kPolishingShare = 0.25;
// A* finds the mutexes once it has done this part of their work: they pay sooner there.
constexpr double kOptimalMutexPatience = 0.5;
// In a temporal task, the part of the work that goes into schedules. Lowering the sum of the
// durations gets the rest, since that often shortens the makespan too.
constexpr double kSchedulingShare = 0.7;

class GroundSearch {
 public:
  GroundSearch(const Task& task, const GroundTask& ground_task, Exchange& exchange,
               Resources& resources, const std::function<void()>& yield)
      : task_(task),
        exchange_(exchange),
        report_(exchange.report),
        yield_(yield),
        context_(ground_task, resources, report_.expansions),
        incumbent_(context_, [this](const Incumbent& best) { publish(best); }) {}

  // Each of these ends by setting the report's status.
  void find_and_improve() {
    Portfolio portfolio(task_, context_);
    while (!take_offer()) {
      const Search::Outcome outcome = seek_first_plan(portfolio);
      if (outcome == Search::kFound) break;
      if (outcome != Search::kSearching) return finish(outcome == Search::kExhausted);
    }
    Improvement improvement(context_, portfolio);
    while (!incumbent_.is_optimal && improvement.work_on(incumbent_)) {
      report_.lower_bound = incumbent_.lower_bound;
      if (report_.plan && !incumbent_.is_optimal) yield_();
      take_offer();
    }
    finish(incumbent_.is_optimal);
  }

  void find_and_improve_schedule() {
    is_publishing_ = false;
    TimedContext timed(*exchange_.temporal, context_,
                       [&](Plan plan) { report_.plan = std::move(plan); });
    incumbent_.witness = [&](const Path& path) { timed.offer(path); };
    Portfolio portfolio(task_, context_);
    std::optional<Improvement> improvement;
    Rescheduling rescheduling(timed);
    bool can_plan = true, can_schedule = true;
    for (double planning_work = 0, scheduling_work = 0;;) {
      if (report_.plan) yield_();
      take_offer();
      if (timed.has_plan() && timed.best_path().empty() && timed.minimizes_makespan)
        return finish(true);
      if (timed.has_plan() && !incumbent_.exists()) incumbent_.offer(timed.best_path());
      const bool is_time_an_issue =
          timed.has_plan() ? timed.counts_time : timed.has_timed_literals || incumbent_.exists();
      const bool wants_scheduling = can_schedule && is_time_an_issue;
      if (!can_plan && !wants_scheduling) return finish(true);
      const double began = context_.work();
      const bool is_behind = scheduling_work < kSchedulingShare * (scheduling_work + planning_work);
      if (wants_scheduling && (is_behind || !can_plan)) {
        can_schedule = rescheduling.work() || timed.has_plan();
        scheduling_work += context_.work() - began;
        continue;
      }
      if (incumbent_.exists()) {
        if (!improvement) improvement.emplace(context_, portfolio);
        can_plan = improvement->work_on(incumbent_) && !incumbent_.is_optimal;
        can_schedule |= timed.has_plan();
      } else if (const Search::Outcome outcome = seek_first_plan(portfolio);
                 outcome > Search::kFound) {
        return finish(outcome == Search::kExhausted);
      }
      planning_work += context_.work() - began;
    }
  }

  void find_optimal() {
    is_publishing_ = false;
    const double mutex_work = Mutexes::estimated_work(context_.task);
    const double due = context_.work() + kOptimalMutexPatience * mutex_work;
    std::optional<OptimalityProof> proof(context_);
    for (bool has_mutexes = false; proof->work_on(incumbent_);) {
      report_.lower_bound = std::max(report_.lower_bound, incumbent_.lower_bound);
      if (has_mutexes || context_.work() < due) continue;
      has_mutexes = true;
      // The heuristic is stronger without the operators that they rule out, so A* starts again.
      if (context_.find_mutexes()) proof.emplace(context_);
    }
    is_publishing_ = true;
    if (incumbent_.exists()) publish(incumbent_);
    finish(true);
  }

 private:
  Search::Outcome seek_first_plan(Portfolio& portfolio) {
    if (exchange_.model != model_) {
      model_ = exchange_.model;
      portfolio.add_guided(guide());
    }
    if (exchange_.prefix.size() > 0) portfolio.complete(std::exchange(exchange_.prefix, {}));
    const Search::Outcome outcome = portfolio.step();
    if (portfolio.fewest_open_goals() != kNone) report_.open_goals = portfolio.fewest_open_goals();
    if (outcome != Search::kFound) return outcome;
    report_.completes_prefix = portfolio.completes_prefix();
    accept_first_plan(portfolio.path());
    return outcome;
  }

  // The plan is in the report while it is shortened, in case the time runs out meanwhile.
  void accept_first_plan(Path path) {
    incumbent_.offer(std::move(path));
    const double work = kLeastPolishing + kPolishingShare * context_.work();
    incumbent_.offer(eliminate_actions(context_, incumbent_.path, work));
    if (report_.plan) yield_();
  }

  // True if there is a plan now.
  bool take_offer() {
    if (const std::optional<Plan> plan = std::exchange(exchange_.offered, std::nullopt)) {
      GroundState state = context_.initial_state();
      Path path;
      context_.transitions.follow(*plan, state, path);
      // It is news only if some of its steps were idle, and have been left out.
      const bool was_publishing = is_publishing_;
      is_publishing_ &= path.size() < plan->size();
      incumbent_.offer(std::move(path));
      is_publishing_ = was_publishing;
    }
    return incumbent_.exists();
  }

  void publish(const Incumbent& best) {
    if (!is_publishing_) return;
    report_.plan = context_.task.plan_of(best.path);
  }

  void finish(bool is_proved) {
    if (!is_proved) {
      report_.status = SearchReport::kOutOfMemory;
    } else if (incumbent_.exists()) {
      report_.status = SearchReport::kOptimal;
      report_.lower_bound = incumbent_.cost;
    } else {
      report_.status = SearchReport::kUnsolvable;
    }
  }

  BestFirstSearch::Guide guide() {
    const auto policy = std::make_shared<PolicyJumps>(
        task_, exchange_.model, context_.task, context_.transitions, context_.resources.deadline);
    return
        [policy](const Path& path, const GroundState& end) { return policy->propose(path, end); };
  }

  const Task& task_;
  Exchange& exchange_;
  SearchReport& report_;
  const std::function<void()>& yield_;
  SearchContext context_;
  Incumbent incumbent_;
  std::shared_ptr<const Model> model_;  // the one that guides a search
  bool is_publishing_ = true;
};

}  // namespace

void search_ground(const Task& task, bool is_optimal, Exchange& exchange, Resources& resources,
                   const std::function<void()>& yield) {
  const std::unique_ptr<GroundTask> ground_task = ground(task, resources);
  if (!ground_task) {
    exchange.report.status = SearchReport::kUnsolvable;
    return;
  }
  GroundSearch search(task, *ground_task, exchange, resources, yield);
  exchange.is_grounded = true;
  try {
    if (is_optimal) {
      search.find_optimal();
    } else if (exchange.temporal) {
      search.find_and_improve_schedule();
    } else {
      search.find_and_improve();
    }
  } catch (const std::bad_alloc&) {
    exchange.report.status = SearchReport::kOutOfMemory;
  }
  // The caller hears the outcome at once, and does not wait for the memory to be freed.
  yield();
}

}  // namespace sofai
