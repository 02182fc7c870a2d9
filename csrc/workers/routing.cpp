#include "workers/routing.h"

#include "routing/annealing.h"

namespace sofai {
namespace {

// Routes leave out some plans, such as those in which a vehicle does two things at once. So the
// worker takes nine tenths of the work only while its plan is about as good as any, or for its
// first second without one.
double routing_boost(Worker& worker, std::optional<double> own_cost) {
  constexpr double kAhead = 14, kBehind = 0.25, kAboutAsGood = 0.01, kFirstSecond = 4e8;
  const std::shared_ptr<const Schedule> best = worker.schedule();
  if (!own_cost) return worker.deadline.ticks() < kFirstSecond && !best ? kAhead : kBehind;
  return !best || *own_cost - best->cost <= kAboutAsGood * std::abs(best->cost) ? kAhead : kBehind;
}

}  // namespace

void route_vehicles(Worker& worker) {
  constexpr std::int64_t kWorkBetweenLooks = 2'000'000;  // at the pool
  constexpr int kMostRejections = 8;                     // in a row
  const TimedModel& model = worker.timed_model();
  Deadline& deadline = worker.deadline;
  const auto problem = routing::recognise(model.task, model.structure, deadline);
  if (!problem) return;

  routing::Annealing annealing(*problem, worker.seed(1), deadline);
  std::optional<double> own_cost;
  bool has_news = true;
  int rejections = 0;
  std::int64_t next_look = 0;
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
      worker.job.boost = routing_boost(worker, own_cost);
      next_look = deadline.ticks() + kWorkBetweenLooks;
    }
    has_news |= annealing.step();
  }
}

}  // namespace sofai
