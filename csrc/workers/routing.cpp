#include "workers/routing.h"

#include "routing/annealing.h"

namespace sofai {
namespace {

// Routes leave out some plans, such as those in which a vehicle does two things at once. So the
// worker takes nine tenths of the work only for its first 50 ms of search, and then while its plan
// is about as good as any. If there is no plan at all, it has a second to find one.
bool is_ahead(Worker& worker, std::optional<double> own_cost, double searched) {
  constexpr double kFirst50Ms = 2e7, kFirstSecond = 4e8, kAboutAsGood = 0.01;
  if (searched < kFirst50Ms) return true;
  const std::shared_ptr<const Schedule> best = worker.schedule();
  if (!best) return searched < kFirstSecond;
  return own_cost && *own_cost - best->cost <= kAboutAsGood * std::abs(best->cost);
}

}  // namespace

void route_vehicles(Worker& worker) {
  constexpr std::int64_t kWorkBetweenLooks = 2'000'000;  // at the pool
  constexpr int kMostRejections = 8;                     // in a row
  constexpr double kBoostAhead = 14, kBoostBehind = 0.25;
  const TimedModel& model = worker.timed_model();
  Deadline& deadline = worker.deadline;
  worker.job.boost = kBoostAhead;  // in most other tasks, recognition fails within a millisecond
  const auto problem = routing::recognise(model.task, model.structure, deadline);
  if (!problem) return;

  routing::Annealing annealing(*problem, worker.seed(1), deadline);
  std::optional<double> own_cost;
  bool has_news = true;
  int rejections = 0;
  const std::int64_t began = deadline.ticks();
  std::int64_t next_look = began;
  while (rejections < kMostRejections) {
    const bool is_exhausted = annealing.is_exhausted();
    if (has_news && annealing.best().missing() == 0 && (worker.is_offer_due() || is_exhausted)) {
      const auto cost = worker.offer_timed(plan_of(annealing.best(), model.task, deadline));
      rejections = cost ? 0 : rejections + 1;
      if (cost) own_cost = cost;
      has_news = false;
    }
    if (is_exhausted) return;
    if (deadline.ticks() >= next_look) {
      worker.job.boost =
          is_ahead(worker, own_cost, deadline.ticks() - began) ? kBoostAhead : kBoostBehind;
      next_look = deadline.ticks() + kWorkBetweenLooks;
    }
    has_news |= annealing.step();
  }
}

}  // namespace sofai
