#include "workers/resequencing.h"

#include "support/random.h"

#include <numeric>

#include "search/elimination.h"

namespace sofai {
namespace {

constexpr std::uint32_t kLongestRun = 4;  // of jobs that move together
constexpr std::uint32_t kNearby = 8;      // half of the moves go no further than this
constexpr double kReversalChance = 0.2;
// The chance that a run loses its first job. That is planned anew, perhaps for another vehicle.
constexpr double kDropChance = 0.3;
// In mean steps' costs: how much dearer than the current plan a new one may be on average, and how
// much dearer than the best at most.
constexpr double kThreshold = 0.1, kMostDrift = 4;
// A move after which more jobs than this must be planned anew is seldom a good one.
constexpr int kMostNewJobs = 16;
// A relaxed plan may work only in part, and the next one then starts nearer.
constexpr int kMostJumps = 3;
constexpr double kEliminationWork = 300'000;

class Resequencing {
 public:
  explicit Resequencing(Worker& worker);

  void run();

 private:
  struct PlanJob {
    std::size_t first_step, end_step;  // in `current_`
    std::vector<FactId> results;
  };

  void try_a_move(const Solution& best);
  void adopt(Path path, double cost);
  std::vector<FactId> results_of(const GroundState& before, const GroundState& after) const;
  std::vector<std::uint32_t> changed_order();
  void reverse_a_run(std::vector<std::uint32_t>& order);
  void relocate_a_run(std::vector<std::uint32_t>& order);
  bool plan_in_order(const std::vector<std::uint32_t>& order, double bound);
  bool repeat(const PlanJob& job);
  void plan_for(Span<FactId> facts);

  Worker& worker_;
  Scratch& scratch_;
  const GroundTask& task_;
  Random random_;
  GroundState goal_;  // with only the goal's facts

  Path current_;
  double current_cost_ = 0;
  std::vector<PlanJob> jobs_;

  // The plan that is being made.
  Path path_;
  double cost_ = 0;
  GroundState state_, saved_state_;
};

Resequencing::Resequencing(Worker& worker)
    : worker_(worker), scratch_(worker.scratch()), task_(scratch_.task), random_(worker.seed(3)) {
  goal_.bits.resize(scratch_.initial_state().bits.size());
  for (const FactId fact : task_.goal) goal_.add(fact);
}

void Resequencing::run() {
  for (std::uint32_t seen_version = 0;;) {
    const std::shared_ptr<const Solution> best =
        jobs_.size() < 2 ? worker_.wait_for_solution(seen_version) : worker_.solution();
    if (std::exchange(seen_version, best->version) != best->version) adopt(best->path, best->cost);
    if (jobs_.size() >= 2) try_a_move(*best);
  }
}

void Resequencing::try_a_move(const Solution& best) {
  const double step_cost = std::abs(best.cost) / best.path.size();
  const double allowance = -kThreshold * step_cost * std::log(1 - random_.fraction());
  const double bound = std::min(current_cost_ + allowance, best.cost + kMostDrift * step_cost);
  if (!plan_in_order(changed_order(), scratch_.bound_from(bound))) return;
  const double cost = cost_ + scratch_.transitions.final_cost(state_);
  if (!std::isfinite(cost) || is_cheaper(bound, cost) || path_ == current_) return;
  adopt(path_, cost);
  if (is_cheaper(cost, best.cost)) {
    worker_.offer(eliminate_actions(scratch_, current_, kEliminationWork));
  }
}

void Resequencing::adopt(Path path, double cost) {
  current_ = std::move(path);
  current_cost_ = cost;
  jobs_.clear();
  state_ = scratch_.initial_state();
  for (std::size_t step = 0, first_step = 0; step < current_.size(); ++step) {
    scratch_.deadline.tick(8 + state_.bits.size() / 2);
    saved_state_ = state_;
    scratch_.transitions.apply(current_[step], state_);
    std::vector<FactId> results = results_of(saved_state_, state_);
    if (results.empty()) continue;
    jobs_.push_back({std::exchange(first_step, step + 1), step + 1, std::move(results)});
  }
}

// The goals that a step has met, or else the new facts that replace none of their own predicate.
std::vector<FactId> Resequencing::results_of(const GroundState& before,
                                             const GroundState& after) const {
  std::vector<FactId> goals, news;
  std::vector<SymbolId> replaced;
  for (std::size_t word = 0; word < after.bits.size(); ++word) {
    each_bit_of_word<FactId>(before.bits[word] ^ after.bits[word], word, [&](FactId fact) {
      if (after.has(fact) && goal_.has(fact)) goals.push_back(fact);
      if (task_.facts[fact].kind != Fact::kFluent) return;
      if (after.has(fact)) news.push_back(fact);
      if (before.has(fact)) replaced.push_back(task_.facts[fact].symbol);
    });
  }
  if (!goals.empty()) return goals;
  const auto replaces = [&](FactId fact) {
    return std::find(replaced.begin(), replaced.end(), task_.facts[fact].symbol) != replaced.end();
  };
  news.erase(std::remove_if(news.begin(), news.end(), replaces), news.end());
  return news;
}

std::vector<std::uint32_t> Resequencing::changed_order() {
  std::vector<std::uint32_t> order(jobs_.size());
  std::iota(order.begin(), order.end(), 0);
  if (random_.fraction() < kReversalChance) {
    reverse_a_run(order);
  } else {
    relocate_a_run(order);
  }
  return order;
}

void Resequencing::reverse_a_run(std::vector<std::uint32_t>& order) {
  const std::uint32_t from = random_.below(order.size() - 1);
  const std::uint32_t longest = std::min<std::uint32_t>(kMostNewJobs - 1, order.size() - from);
  const std::uint32_t length = 2 + random_.below(longest - 1);
  std::reverse(order.begin() + from, order.begin() + from + length);
}

void Resequencing::relocate_a_run(std::vector<std::uint32_t>& order) {
  const std::uint32_t longest = std::min<std::uint32_t>(kLongestRun, order.size() - 1);
  const std::uint32_t length = 1 + random_.below(1 + random_.below(longest));
  const std::uint32_t others = order.size() - length;
  const std::uint32_t from = random_.below(others + 1);
  std::vector<std::uint32_t> run(order.begin() + from, order.begin() + from + length);
  order.erase(order.begin() + from, order.begin() + from + length);
  if (random_.fraction() < kDropChance) run.erase(run.begin());

  const std::uint32_t reach = random_.below(2) == 0 ? kNearby : others;
  const std::uint32_t lowest = from - std::min(from, reach);
  const std::uint32_t to = lowest + random_.below(std::min(from + reach, others) - lowest + 1);
  order.insert(order.begin() + to, run.begin(), run.end());
}

// False if it finds no plan within the bound. A job that cannot be done in its turn is left out.
bool Resequencing::plan_in_order(const std::vector<std::uint32_t>& order, double bound) {
  state_ = scratch_.initial_state();
  path_.clear();
  cost_ = 0;
  int new_jobs = 0;
  for (const std::uint32_t index : order) {
    scratch_.deadline.tick(4 + state_.bits.size() / 8);
    const PlanJob& job = jobs_[index];
    if (state_.has_all(job.results) || repeat(job)) continue;
    if (++new_jobs > kMostNewJobs) return false;
    plan_for(job.results);
    if (is_cheaper(bound, cost_)) return false;
  }
  if (!is_cheaper(bound, cost_)) plan_for(task_.goal);
  return state_.has_all(task_.goal);
}

// Takes the job's old steps if they all apply and give its results, and otherwise none of them.
bool Resequencing::repeat(const PlanJob& job) {
  saved_state_ = state_;
  double cost = 0;
  std::size_t step = job.first_step;
  for (; step < job.end_step; ++step) {
    const std::optional<double> step_cost =
        scratch_.transitions.try_to_apply(current_[step], state_);
    if (!step_cost) break;
    cost += *step_cost;
  }
  if (step < job.end_step || !state_.has_all(job.results)) {
    std::swap(state_, saved_state_);
    return false;
  }
  path_.insert(path_.end(), current_.begin() + job.first_step, current_.begin() + job.end_step);
  cost_ += cost;
  return true;
}

void Resequencing::plan_for(Span<FactId> facts) {
  RelaxedPlanner& planner = scratch_.planner(Weighting::kCosts);
  for (int jumps = 0; jumps < kMostJumps && !state_.has_all(facts); ++jumps) {
    if (!planner.plan(state_, facts)) return;
    for (const OperatorId op : scratch_.lookahead().follow(state_, planner.steps(), facts)) {
      cost_ += *scratch_.transitions.apply(op, state_);
      path_.push_back(op);
    }
  }
}

}  // namespace

void resequence(Worker& worker) { Resequencing(worker).run(); }

}  // namespace sofai
