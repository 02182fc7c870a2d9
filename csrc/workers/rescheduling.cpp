#include "workers/rescheduling.h"

#include "search/timed_search.h"

#include <numeric>

#include "search/elimination.h"

namespace sofai {
namespace {

constexpr double kReorderingShare = 0.25;  // of the work
// A score counts the mean end of the steps this much, so that progress off the critical path shows.
constexpr double kEndWeight = 0.1;
// A new solution may be this much worse than the current one, and this much worse than the best.
constexpr double kScoreThreshold = 0.02, kMostScoreDrift = 0.06;
// A completion may end this much later than the current plan, since it still has needless steps.
constexpr double kSlack = 1.25;
// A completion takes up to this many steps for each step that was taken out, and some more.
constexpr std::size_t kEffort = 3, kLeastEffort = 20;
// The searches for a first plan start with this many steps, and each gets this part more.
constexpr double kFirstEffort = 200, kEffortGrowth = 1.15;
constexpr double kCompletionPolishing = 300'000;

class Rescheduling {
 public:
  explicit Rescheduling(Worker& worker);

  void run();

 private:
  struct Candidate {
    Path path;
    double makespan = Timeline::kNever;
    double score = Timeline::kNever;  // the makespan, and a little for each step's end
  };

  // A small piece. False once the search for a first plan has run out of states.
  bool work();
  void follow_the_best();
  bool has_plan() const { return best_ != nullptr; }
  void begin_search();
  Path ruined();
  Path without_idle_steps(const Path& path, const GroundState& end);
  void reorder();
  std::optional<Path> in_order_of(const std::vector<double>& priorities);
  void consider(Path path);
  Candidate rated(Path path);

  Worker& worker_;
  TimedContext& context_;
  Scratch& search_;
  RelaxedPlanner planner_;
  Random random_;
  Candidate current_;
  std::shared_ptr<const Schedule> best_;  // as of the last look
  double best_score_ = Timeline::kNever;

  std::optional<TimedSearch> completion_;
  std::size_t steps_left_ = 0;  // that `completion_` may take
  std::size_t attempts_ = 0;
  double reordering_work_ = 0, searching_work_ = 0;
};

Rescheduling::Rescheduling(Worker& worker)
    : worker_(worker),
      context_(worker.timed()),
      search_(worker.scratch()),
      planner_(search_.relaxation, Weighting::kSteps, /*seed=*/0, search_.deadline),
      random_(worker.seed(1)) {}

void Rescheduling::run() {
  while (true) {
    follow_the_best();
    const bool is_shortest = has_plan() && best_->plan.size() == 0 && context_.minimizes_makespan;
    if (is_shortest || (has_plan() && !context_.counts_time)) return;
    if (!work()) worker_.wait_for_schedule();
  }
}

bool Rescheduling::work() {
  const double began = search_.work();
  const bool is_reordering_due =
      reordering_work_ < kReorderingShare * (reordering_work_ + searching_work_);
  if (current_.path.size() > 1 && is_reordering_due) {
    reorder();
    reordering_work_ += search_.work() - began;
    return true;
  }
  if (!completion_) begin_search();
  const Search::Outcome outcome = completion_->step();
  if (outcome == Search::kFound)
    consider(eliminate_actions(search_, completion_->path(), kCompletionPolishing));
  if (outcome != Search::kSearching || --steps_left_ == 0) completion_.reset();
  searching_work_ += 1 + search_.work() - began;
  return outcome != Search::kGaveUp || has_plan();
}

// Other improvers find plans too.
void Rescheduling::follow_the_best() {
  worker_.catch_up_on_mutexes();
  const std::shared_ptr<const Schedule> best = worker_.schedule_with_path();
  if (!best || best == best_) return;
  best_ = best;
  context_.learn_durations(*best);
  current_ = rated(*best->path);
  best_score_ = current_.score;
}

void Rescheduling::begin_search() {
  static constexpr double kGreeds[] = {0.1, 0.3, 1, 3};
  static constexpr double kNoises[] = {0, 0.1, 0.3, 0.6};
  TimedSearch::Settings settings;
  settings.greed = kGreeds[random_.below(std::size(kGreeds))];
  settings.noise = kNoises[random_.below(std::size(kNoises))];
  settings.care = random_.below(3) / 2.0;
  settings.seed = worker_.seed(++attempts_);
  Path prefix;
  if (has_plan()) {
    prefix = ruined();
    settings.bound = kSlack * current_.makespan;
    steps_left_ = kLeastEffort + kEffort * (current_.path.size() - prefix.size());
  } else {
    steps_left_ = std::min(kFirstEffort * std::pow(kEffortGrowth, attempts_), 1e12);
  }
  completion_.emplace(context_, planner_, settings, std::move(prefix));
}

// The current plan without a few random steps, or without those that end after a random time. The
// steps that then no longer apply go too.
Path Rescheduling::ruined() {
  const Path& path = current_.path;
  std::vector<bool> is_dropped(path.size());
  if (path.empty()) return {};
  if (random_.below(2) == 0) {
    const double cut = current_.makespan * std::sqrt(random_.fraction());
    Timeline timeline = context_.empty_timeline();
    for (std::size_t step = 0; step < path.size(); ++step) {
      is_dropped[step] =
          context_.earliest(timeline, path[step]) + context_.duration_of(path[step]) > cut;
      context_.place(timeline, path[step]);
    }
  } else {
    for (std::uint32_t count = 1 + random_.below(3); count > 0; --count) {
      is_dropped[random_.below(path.size())] = true;
    }
  }
  GroundState state = search_.initial_state();
  Path kept;
  for (std::size_t step = 0; step < path.size(); ++step) {
    if (!is_dropped[step] && search_.transitions.try_to_apply(path[step], state))
      kept.push_back(path[step]);
  }
  return without_idle_steps(kept, state);
}

// Keeps the steps that the goals which hold at `end` rest on. The others were on the way to a goal
// that has been opened, and would only hold up the new way there.
Path Rescheduling::without_idle_steps(const Path& path, const GroundState& end) {
  const GroundTask& task = search_.task;
  std::vector<bool> is_needed(task.facts.size());
  for (const FactId fact : task.goal) is_needed[fact] = end.has(fact);
  Path useful;
  for (auto op = path.rbegin(); op != path.rend(); ++op) {
    bool is_useful = !task.updates[task.first_effect(*op)].empty() && random_.below(2) == 0;
    for (const EffectId effect : task.effects_of(*op)) {
      for (const FactId fact : task.adds[effect]) is_useful |= is_needed[fact];
    }
    if (!is_useful) continue;
    for (const FactId fact : task.adds[task.first_effect(*op)]) is_needed[fact] = false;
    for (const FactId fact : task.preconditions[*op]) is_needed[fact] = true;
    useful.push_back(*op);
  }
  std::reverse(useful.begin(), useful.end());
  GroundState state = search_.initial_state();
  const auto fails = [&](OperatorId op) { return !search_.transitions.try_to_apply(op, state); };
  return std::any_of(useful.begin(), useful.end(), fails) ? path : useful;
}

// Orders the steps by their starts, with one or two of them moved to a random time.
void Rescheduling::reorder() {
  const Path& path = current_.path;
  Timeline timeline = context_.empty_timeline();
  std::vector<double> priorities;
  for (const OperatorId op : path) {
    priorities.push_back(context_.earliest(timeline, op));
    context_.place(timeline, op);
  }
  for (std::uint32_t count = 1 + random_.below(2); count > 0; --count) {
    const double reach = random_.fraction() * current_.makespan;
    priorities[random_.below(path.size())] += (2 * random_.fraction() - 1) * reach;
  }
  if (std::optional<Path> reordered = in_order_of(priorities)) consider(std::move(*reordered));
}

// List scheduling: again and again, it takes the first of the steps left that applies.
std::optional<Path> Rescheduling::in_order_of(const std::vector<double>& priorities) {
  std::vector<std::uint32_t> waiting(priorities.size());
  std::iota(waiting.begin(), waiting.end(), 0);
  const auto goes_first = [&](auto a, auto b) { return priorities[a] < priorities[b]; };
  std::stable_sort(waiting.begin(), waiting.end(), goes_first);
  search_.deadline.tick(16 * waiting.size());
  GroundState state = search_.initial_state();
  Path path;
  for (auto first = waiting.begin(); first != waiting.end(); ++first) {
    const auto next = std::find_if(first, waiting.end(), [&](std::uint32_t step) {
      return search_.transitions.try_to_apply(current_.path[step], state).has_value();
    });
    if (next == waiting.end()) break;
    path.push_back(current_.path[*next]);
    std::rotate(first, next, next + 1);
  }
  if (!state.has_all(search_.task.goal)) return std::nullopt;
  return path;
}

void Rescheduling::consider(Path path) {
  Candidate candidate = rated(std::move(path));
  if (candidate.makespan == Timeline::kNever) return;
  if (!has_plan() || !context_.minimizes_makespan || candidate.makespan < current_.makespan) {
    worker_.offer(candidate.path);
  }
  const double allowance = 1 + kScoreThreshold * random_.fraction();
  if (candidate.score > std::min(allowance * current_.score, (1 + kMostScoreDrift) * best_score_))
    return;
  best_score_ = std::min(best_score_, candidate.score);
  current_ = std::move(candidate);
}

Rescheduling::Candidate Rescheduling::rated(Path path) {
  Timeline timeline = context_.empty_timeline();
  double ends = 0;
  for (const OperatorId op : path) {
    ends += context_.earliest(timeline, op) + context_.duration_of(op);
    if (!context_.place(timeline, op)) return {};
  }
  const double mean_end = ends / std::max<std::size_t>(path.size(), 1);
  return {std::move(path), timeline.makespan(), timeline.makespan() + kEndWeight * mean_end};
}

}  // namespace

void reschedule(Worker& worker) { Rescheduling(worker).run(); }

}  // namespace sofai
