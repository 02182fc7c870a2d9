#include "workers/numbers.h"

#include <array>

#include "numeric/goal_distance.h"
#include "numeric/thinning.h"

namespace sofai {
namespace {

// The growth of a search's patience, or of its work, with each restart that finds nothing.
constexpr double kRestartGrowth = 1.25;
// A first plan is thinned out for about 7 ms, and then for this many times the work that it took.
constexpr double kLeastThinning = 5e6, kThinningFactor = 2;
// Restarts of at most about 6 ms then try to beat it, until this many have failed or all have run.
constexpr double kShortRestart = 4e6;
constexpr int kFailedShortRestarts = 2, kMostShortRestarts = 10;
// Later restarts multiply the worker's share by this, over the growth of their work.
constexpr double kRestartBoost = 150;

// How the restarts for a cheaper plan differ, in turn.
struct RestartStyle {
  NumericSearch::Partition partition;
  double weight;  // of a step of the best plan's mean cost, beside a step of the estimate
};
constexpr std::array<RestartStyle, 5> kRestartStyles = {{
    {NumericSearch::Partition::kByFacts, 0.3},
    {NumericSearch::Partition::kByEstimate, 0.3},
    {NumericSearch::Partition::kByFacts, 1},
    {NumericSearch::Partition::kByEstimate, 0.12},
    {NumericSearch::Partition::kByEstimate, 1},
}};

class NumericWorker {
 public:
  NumericWorker(Worker& worker, const std::vector<NumericSearch::Settings>& searches)
      : worker_(worker), scratch_(worker.scratch()), searches_(searches) {}

  void run() {
    const std::optional<Path> plan = find_first_plan();
    if (!plan) return worker_.prove(Proof::kNoCheaperSolution);
    const double work = scratch_.work();
    worker_.offer_polished(*plan, [&](const Path& found) { return polish(found, work); });
    const std::shared_ptr<const Solution> best = worker_.solution();
    const bool is_ahead = best && best->worker == worker_.record.name;
    if (is_ahead && !worker_.temporal) find_cheaper_plans(2 * kShortRestart + work);
  }

 private:
  // Nothing if there is none.
  std::optional<Path> find_first_plan() {
    for (std::size_t restart = 0;; ++restart) {
      NumericSearch::Settings settings = searches_[restart % searches_.size()];
      settings.seed = worker_.seed(restart);
      settings.patience *= std::pow(kRestartGrowth, restart);
      NumericSearch search(scratch_, settings);
      const Search::Outcome outcome = worker_.run(search);
      if (outcome == Search::kFound) return search.path();
      if (outcome == Search::kExhausted) return std::nullopt;
    }
  }

  Path polish(Path plan, double work_of_search) {
    const double thinning = kLeastThinning + kThinningFactor * work_of_search;
    plan = thin_out(scratch_, plan, thinning);
    const Path thinned = plan;
    for (int failures = 0; failures < kFailedShortRestarts && restarts_ < kMostShortRestarts;) {
      failures += !restart_to_beat(plan, kShortRestart);
    }
    return plan == thinned ? plan : thin_out(scratch_, plan, kLeastThinning);
  }

  // The other workers for cheaper plans mend a plan in places, which is too little where it has
  // traded the wrong goods or sailed the long way round.
  void find_cheaper_plans(double first_work) {
    for (double work = first_work;;) {
      worker_.job.boost = std::max(1.0, kRestartBoost * first_work / work);
      Path plan = worker_.solution()->path;
      restart_to_beat(plan, work);
      if (!worker_.offer(thin_out(scratch_, plan, work))) work *= kRestartGrowth;
    }
  }

  // Searches anew, with weight on the cost so far. True if it has replaced the plan.
  bool restart_to_beat(Path& plan, double work) {
    const std::optional<double> cost = scratch_.cost_of_plan(plan);
    if (!cost) return false;
    NumericSearch search(scratch_, next_settings(scratch_.bound_from(*cost), plan.size()));
    const double end = scratch_.work() + work;
    Search::Outcome outcome = Search::kSearching;
    while (outcome == Search::kSearching && scratch_.work() < end) outcome = search.step();
    if (outcome != Search::kFound) return false;
    const std::optional<double> new_cost = scratch_.cost_of_plan(search.path());
    if (!new_cost || !is_cheaper(*new_cost, *cost)) return false;
    plan = search.path();
    return true;
  }

  NumericSearch::Settings next_settings(double cost_bound, std::size_t steps_of_best) {
    NumericSearch::Settings settings = searches_[restarts_ / 2 % searches_.size()];
    // Whichever heuristic found the plan, this one is quick and weighs a step's speed fairly.
    if (restarts_ % 2 == 0) settings.heuristic = goal_distance(Deficits::kPlain);
    const RestartStyle& style = kRestartStyles[restarts_ % kRestartStyles.size()];
    const bool has_costs = std::isfinite(cost_bound) && cost_bound > 0;
    settings.partition = style.partition;
    settings.step_weight = has_costs ? 0 : style.weight;
    settings.cost_weight = has_costs ? style.weight * steps_of_best / cost_bound : 0;
    settings.cost_bound = cost_bound;
    settings.patience = Deadline::kNever;
    settings.seed = worker_.seed(++restarts_);
    return settings;
  }

  Worker& worker_;
  Scratch& scratch_;
  const std::vector<NumericSearch::Settings>& searches_;
  int restarts_ = 0;  // for a cheaper plan
};

}  // namespace

Worker::Body numeric_searches(std::vector<NumericSearch::Settings> searches) {
  return [searches](Worker& worker) { NumericWorker(worker, searches).run(); };
}

}  // namespace sofai
