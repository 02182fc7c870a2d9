#include "workers/routing.h"

#include "dispatch/sequences.h"
#include "routing/annealing.h"

namespace sofai {
namespace {

class RoutingWorker {
 public:
  explicit RoutingWorker(Worker& worker)
      : worker_(worker), deadline_(worker.deadline), model_(worker.timed_model()) {}

  // Where queues make routes miss their windows, it starts again and allows more time for them.
  void run() {
    worker_.job.boost = kBoostAhead;  // in most other tasks, recognition fails within a millisecond
    for (const double queueing : {0.0, 0.5, 1.5, 4.0}) {
      const auto problem = routing::recognise(model_.task, model_.structure, queueing, deadline_);
      if (!problem || anneal(*problem) || !problem->has_estimated_times) return;
    }
  }

 private:
  static constexpr double kBoostAhead = 14, kBoostLevel = 2.5, kBoostBehind = 0.25;

  // False if its best routes made no valid plan.
  bool anneal(const routing::Problem& problem) {
    constexpr std::int64_t kWorkBetweenLooks = 2'000'000;             // at the pool
    const int most_rejections = problem.has_estimated_times ? 3 : 8;  // in a row
    if (problem.has_estimated_times && !table_)
      table_.emplace(model_.task, model_.structure, deadline_);
    routing::Annealing annealing(problem, worker_.seed(1), deadline_);
    bool has_news = true;
    int rejections = 0;
    const std::int64_t began = deadline_.ticks();
    std::int64_t next_look = began;
    while (rejections < most_rejections) {
      const bool is_exhausted = annealing.is_exhausted();
      if (has_news && annealing.best().missing() == 0 && (worker_.is_offer_due() || is_exhausted)) {
        rejections = offer(annealing.best()) ? 0 : rejections + 1;
        has_news = false;
      }
      if (is_exhausted) return rejections == 0;
      if (deadline_.ticks() >= next_look) {
        worker_.job.boost = boost_after(deadline_.ticks() - began, problem);
        next_look = deadline_.ticks() + kWorkBetweenLooks;
      }
      has_news |= annealing.step();
    }
    return false;
  }

  bool offer(const routing::Solution& solution) {
    std::optional<TimedPlan> plan =
        solution.problem->has_estimated_times
            ? dispatch::schedule_sequences(*table_, sequences_of(solution, deadline_), deadline_)
            : plan_of(solution, model_.task, deadline_);
    const std::optional<double> cost = plan ? worker_.offer_timed(std::move(*plan)) : std::nullopt;
    if (cost) own_cost_ = std::min(own_cost_, *cost);
    return cost.has_value();
  }

  // Routes leave out some plans, such as those in which a vehicle does two things at once. So the
  // worker takes nine tenths of the work only for its first 50 ms of search, and then while its
  // plan is about as good as any. If there is no plan at all, it has a second to find one. With
  // estimated times it starts level with the dispatcher instead.
  double boost_after(double searched, const routing::Problem& problem) {
    constexpr double kFirst50Ms = 2e7, kFirstSecond = 4e8, kAboutAsGood = 0.01;
    const double first_boost = problem.has_estimated_times ? kBoostLevel : kBoostAhead;
    if (searched < kFirst50Ms) return first_boost;
    const std::shared_ptr<const Schedule> best = worker_.schedule();
    if (best && own_cost_ - best->cost <= kAboutAsGood * std::abs(best->cost)) return kBoostAhead;
    return !best && searched < kFirstSecond ? first_boost : kBoostBehind;
  }

  Worker& worker_;
  Deadline& deadline_;
  const TimedModel& model_;
  std::optional<dispatch::StepTable> table_;
  double own_cost_ = Deadline::kNever;
};

}  // namespace

void route_vehicles(Worker& worker) { RoutingWorker(worker).run(); }

}  // namespace sofai
