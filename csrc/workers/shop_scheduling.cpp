#include "workers/shop_scheduling.h"

#include "shop/recognition.h"
#include "shop/solver.h"

namespace sofai {
namespace {

// With the first it gets about 90% of the work.
constexpr double kLeadingBoost = 10, kTrailingBoost = 0.5;

class ShopWorker {
 public:
  ShopWorker(Worker& worker, const shop::Shop& shop)
      : worker_(worker), task_(worker.timed_model().task), shop_(shop) {}

  void run() {
    shop::Incumbent::Outlet outlet;
    outlet.is_offer_due = [this](double cost) {
      if (worker_.deadline.ticks() >= next_review_) review_share();
      const bool is_much_cheaper = cost < best_cost_ - kLargeGain * std::abs(best_cost_);
      return worker_.is_offer_due() ||
             (is_much_cheaper && worker_.deadline.ticks() >= next_early_offer_);
    };
    outlet.offer = [this](const std::vector<shop::ScheduledStep>& steps) { return offer(steps); };
    shop::solve(shop_, std::move(outlet), worker_.seed(1), worker_.deadline);
  }

 private:
  static constexpr double kWideLead = 0.25;  // as a part of its own cost
  static constexpr std::int64_t kReviewWork = 2'000'000;
  static constexpr std::int64_t kLeastWorkForAPlan = 10'000'000, kMostWorkForAPlan = 40'000'000;

  // A schedule that gains this much need only wait for so many times the work of the last offer.
  static constexpr double kLargeGain = 0.02;
  static constexpr std::int64_t kWorkPerEarlyOffer = 3;

  bool offer(const std::vector<shop::ScheduledStep>& steps) {
    const std::int64_t began = worker_.deadline.ticks();
    TimedPlan plan;
    for (const auto [step, start] : steps) {
      task_.add_to(plan.steps, step);
      const double duration = task_.duration_range(step, task_.initial_state.values).shortest;
      plan.timings.push_back({without_rounding_error(start * kTimeGrid), duration});
    }
    const std::optional<double> cost = worker_.offer_timed(std::move(plan));
    const std::int64_t now = worker_.deadline.ticks();
    next_early_offer_ = now + kWorkPerEarlyOffer * (now - began);
    if (cost) best_cost_ = std::min(best_cost_, *cost);
    return cost.has_value();
  }

  // A setting may stand for something that other workers plan better, such as a robot's place. So
  // the worker stands back while they are ahead, or once it has long found no plan. Without
  // settings, they must be far ahead.
  void review_share() {
    next_review_ = worker_.deadline.ticks() + kReviewWork;
    const std::shared_ptr<const Schedule> best = worker_.schedule();
    const double lead = shop_.settings.empty() && best_cost_ != Deadline::kNever
                            ? kWideLead * std::abs(best_cost_)
                            : 0;
    const bool is_behind =
        best && (lead > 0 || !shop_.settings.empty()) && is_cheaper(best->cost + lead, best_cost_);
    const double patience = is_behind ? kLeastWorkForAPlan : kMostWorkForAPlan;
    const bool stands_back =
        best_cost_ == Deadline::kNever ? worker_.deadline.ticks() > patience : is_behind;
    worker_.job.boost = stands_back ? kTrailingBoost : kLeadingBoost;
  }

  Worker& worker_;
  const TimedTask& task_;
  const shop::Shop& shop_;
  double best_cost_ = Deadline::kNever;  // of its own plans
  std::int64_t next_review_ = kReviewWork, next_early_offer_ = 0;
};

}  // namespace

void schedule_shop(Worker& worker) {
  worker.job.boost = kLeadingBoost;  // in most other tasks, recognition soon fails
  const TimedModel& model = worker.timed_model();
  const std::optional<shop::Shop> found =
      shop::recognise_shop(model.task, model.structure, worker.deadline);
  if (found) ShopWorker(worker, *found).run();
}

}  // namespace sofai
