#include "workers/overlapping.h"

#include "overlap/deadlines.h"
#include "overlap/finishing.h"
#include "overlap/lower_bound.h"
#include "overlap/snap_search.h"
#include "sim/least_cost.h"
#include "workers/preparation.h"

namespace sofai {
namespace {

class SnapSearches {
 public:
  explicit SnapSearches(Worker& worker)
      : worker_(worker),
        deadline_(worker.deadline),
        model_(worker.timed_model().task, worker.timed_model().structure, deadline_) {}

  // The quick search takes most steps whole. The complete one gets what that leaves over.
  void run() {
    constexpr double kQuickWork = 350'000, kCompleteWork = 50'000;
    restart_quick_search(model_.timed_items.empty() ? Detail::kState : Detail::kSummary);
    while (true) {
      follow_the_pool();
      if (quick_ && !advance(*quick_, kQuickWork, quick_overdraft_)) {
        if (detail_ == Detail::kExact) {
          quick_.reset();
        } else {
          restart_quick_search(Detail::kExact);
        }
      }
      if (!complete_) complete_.emplace(model_, Splitting::kAllSteps, Detail::kExact, deadline_);
      if (has_offered_invalid_plan_ && !std::exchange(is_unpruned_, true)) {
        complete_.emplace(model_, Splitting::kAllSteps, Detail::kEverything, deadline_);
        complete_overdraft_ = 0;
      }
      if (!advance(*complete_, kCompleteWork, complete_overdraft_))
        complete_overdraft_ = Deadline::kNever;
      if (!quick_ && complete_overdraft_ == Deadline::kNever) break;
    }
    if (has_found_any_ || model_.has_stretchable_steps || !model_.task.has_all_steps) return;
    // A proof would say more, and the workers for those may not have had their turn.
    test_reachability(worker_);
    test_deadlines(worker_);
    worker_.change([](Blackboard& board) { board.is_exhausted = true; });
  }

 private:
  using Detail = overlap::VisitedPlans::Detail;
  using Splitting = overlap::Splitting;
  using SnapSearch = overlap::SnapSearch;

  void restart_quick_search(Detail detail) {
    detail_ = detail;
    quick_.emplace(model_, Splitting::kEnclosingSteps, detail, deadline_);
  }

  // Its share is large where few other workers can help, and while its own plan is the best.
  void follow_the_pool() {
    constexpr double kLargeBoost = 8;
    const std::shared_ptr<const Schedule> best = worker_.schedule();
    if (!best) {
      const bool is_needed =
          worker_.timed_model().structure.has_envelopes || model_.has_stretchable_steps;
      const bool are_others_stuck = deadline_.ticks() > kPatience;
      worker_.job.boost = is_needed || are_others_stuck ? kLargeBoost : 1;
      return;
    }
    worker_.job.boost = best->cost == own_cost_ ? kLargeBoost : 1;
    bound_ =
        std::min(bound_, std::isnan(best->cost) ? std::numeric_limits<double>::max() : best->cost);
    if (detail_ == Detail::kState) restart_quick_search(Detail::kSummary);
  }

  // False once the search is exhausted. What it works beyond its turn is taken from the next.
  bool advance(SnapSearch& search, double work, double& overdraft) {
    const double end = deadline_.ticks() + work - overdraft;
    while (deadline_.ticks() < end) {
      search.bound = bound_;
      const SnapSearch::Outcome outcome = search.step();
      ++worker_.record.expansions;
      if (outcome == SnapSearch::kExhausted) return false;
      if (outcome == SnapSearch::kFound) offer(search.plan);
    }
    overdraft = deadline_.ticks() - end;
    return true;
  }

  void offer(overlap::SnapPlan& plan) {
    has_found_any_ = true;
    const std::vector<overlap::SnapMove> found = plan.moves();
    overlap::drop_needless_steps(plan, kPolishing, deadline_);
    if (hand_over(plan) || plan.moves() == found) return;
    plan.assign(found);
    hand_over(plan);
  }

  bool hand_over(overlap::SnapPlan& plan) {
    TimedPlan timed;
    for (const overlap::ScheduledStep& step : overlap::schedule_of(plan)) {
      model_.task.add_to(timed.steps, step.id);
      timed.timings.push_back({step.start, step.duration});
    }
    const std::optional<double> cost = worker_.offer_timed(std::move(timed));
    if (cost && *cost < bound_) bound_ = own_cost_ = *cost;
    has_offered_invalid_plan_ |= !cost;
    return cost.has_value();
  }

  // Its own work, by which time the others have had about 100 ms.
  static constexpr double kPatience = 4e6;
  static constexpr double kPolishing = 2e7;

  Worker& worker_;
  Deadline& deadline_;
  const overlap::SnapModel model_;
  std::optional<SnapSearch> quick_, complete_;
  Detail detail_ = Detail::kState;  // of the quick search
  bool has_found_any_ = false;      // even one that was not valid
  bool has_offered_invalid_plan_ = false, is_unpruned_ = false;
  double quick_overdraft_ = 0, complete_overdraft_ = 0;
  double bound_ = Deadline::kNever, own_cost_ = kUndefined;
};

}  // namespace

void search_snaps(Worker& worker) { SnapSearches(worker).run(); }

void bound_schedules(Worker& worker) {
  const TimedModel& timed = worker.timed_model();
  if (!timed.task.has_all_steps || !least_cost(*worker.temporal)) return;
  worker.job.boost = 20;  // until the quick bound is there
  const auto report = [&](double bound) {
    worker.job.boost = 1;
    if (!std::isfinite(bound)) return;
    worker.change([&](Blackboard& board) {
      board.pool.lower_bound_of_schedules = without_rounding_error(bound);
    });
  };
  overlap::bound_cost(timed, report, worker.deadline);
}

void test_deadlines(Worker& worker) {
  const TimedModel& timed = worker.timed_model();
  const overlap::SnapModel model(timed.task, timed.structure, worker.deadline);
  if (overlap::find_missed_deadline(model, worker.deadline)) worker.prove(Proof::kNoPlan);
}

}  // namespace sofai
