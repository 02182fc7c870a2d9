#include "hybrid/planner.h"

#include "temporal/durations.h"

namespace sofai::hybrid {
namespace {

constexpr std::int64_t kTicksBetweenPauses = 65'536;
// A new plan is held back while it is being polished, for at most this long.
constexpr std::int64_t kMostWorkOfPolishing = 200'000'000;
// The work of the first search, in ticks, and how it grows from round to round.
constexpr double kFirstWork = 4e6, kGrowthOfWork = 1.25, kMostWork = 2e9;
// From this round on, every other search for a first plan may come as near to events as it likes.
constexpr std::size_t kFirstRoundWithoutMargin = 6;
// It gives up after this many searches in a row that have run out of states, or of memory.
constexpr std::size_t kMostExhaustedSearches = 48, kMostSearchesOutOfMemory = 4;

}  // namespace

// What lives on the fiber.
struct Planner::Parts {
  Simulator& simulator;
  ScriptRunner runner;
  Symmetry symmetry;
  Validator validator;
  Random random;
  std::optional<LocalSearch> local_search = {};
  std::optional<Guidance> guidance = {};
  std::vector<bool> is_wanted = {};  // by constraint, in `guidance`
  std::vector<bool> is_met = {};     // likewise, in the best plan
  double makespan = 0;               // of the best plan
};

Planner::Planner(const Task& task, std::shared_ptr<MemoryBudget> memory, std::uint64_t seed)
    : task_(task),
      memory_(std::move(memory)),
      seed_(seed),
      clock_(Deadline::work_clock([this](std::int64_t ticks) {
        if (ticks < next_pause_) return;
        next_pause_ = ticks + kTicksBetweenPauses;
        fiber_->pause();
      })),
      fiber_(std::make_unique<Fiber>([this] { work(); })) {}

Planner::~Planner() { fiber_.reset(); }

std::optional<Planner::Found> Planner::run(Deadline& deadline, Deadline& latest) {
  while (!fiber_->has_ended() && (!news_ || clock_.ticks() < polishing_until_)) {
    try {
      (news_ ? latest : deadline).check_without_work();
    } catch (const OutOfTime&) {
      break;
    }
    fiber_->resume();
  }
  return std::exchange(news_, std::nullopt);
}

void Planner::offer(const TimedPlan& plan, double value) {
  const double cost = cost_of(task_, value);
  if (is_cheaper(cost_to_beat_, cost)) return;
  cost_to_beat_ = cost;
  offered_ = plan;
  news_.reset();
}

void Planner::work() {
  try {
    const MemoryScope scope(*memory_);
    Simulator simulator(task_, clock_);
    if (simulator.begin()) {
      Parts parts{simulator,
                  {simulator, simulator.save()},
                  {task_, clock_},
                  {task_, clock_},
                  Random(seed_)};
      parts.local_search.emplace(
          simulator, parts.runner, parts.random,
          [&](const Script& script, Score score) { consider(parts, script, score); });
      take_turns(parts);
    }
    status_ = kNothingLeft;
  } catch (const std::bad_alloc&) {
    status_ = kOutOfMemory;
  }
}

void Planner::take_turns(Parts& parts) {
  double work = kFirstWork, most_work = kMostWork;
  std::size_t exhausted = 0, out_of_memory = 0;
  for (std::size_t round = 0; exhausted < kMostExhaustedSearches; ++round) {
    const double cost_before = cost_to_beat_;
    ForwardSearch::Status outcome = ForwardSearch::Status::kSearching;
    try {
      if (!parts.local_search->has_script()) {
        parts.simulator.keeps_margin = round < kFirstRoundWithoutMargin || round % 2 == 1;
      }
      outcome = search(parts, options_for(parts, round), {}, work);
      search_again_from_midway(parts, round, work);
      if (outcome == ForwardSearch::Status::kSearching) {
        work = std::min(work * kGrowthOfWork, most_work);
      }
    } catch (const std::bad_alloc&) {
      if (++out_of_memory == kMostSearchesOutOfMemory) throw;
      polishing_until_ = 0;
      parts.guidance.reset();
      most_work = work /= 2;
    }
    improve(parts, work);
    const bool is_fruitless =
        outcome == ForwardSearch::Status::kExhausted && cost_to_beat_ == cost_before;
    exhausted = is_fruitless ? exhausted + 1 : 0;
  }
}

// It looks for a plan that begins with `start`.
ForwardSearch::Status Planner::search(Parts& parts, const SearchOptions& options, Script start,
                                      double work) {
  if (!parts.guidance || parts.is_wanted != options.is_wanted) {
    parts.is_wanted = options.is_wanted;
    parts.guidance.emplace(task_, options.is_wanted, clock_);
  }
  parts.guidance->reseed(options.seed);
  const double end = clock_.ticks() + work;
  ForwardSearch search(parts.simulator, *parts.guidance, parts.symmetry,
                       parts.runner.state_after(start), options, clock_);
  ForwardSearch::Status status;
  do {
    status = search.step();
    ++expansions_;
  } while (status == ForwardSearch::Status::kSearching && clock_.ticks() < end);
  if (status == ForwardSearch::Status::kSolved) {
    for (const Cue& cue : search.solution()) start.push_back(cue);
    polishing_until_ = clock_.ticks() + kMostWorkOfPolishing;
    parts.local_search->start_from(std::move(start));
    polishing_until_ = 0;
  }
  search.release();
  return status;
}

void Planner::search_again_from_midway(Parts& parts, std::size_t round, double work) {
  if (!parts.local_search->has_script()) return;
  for (const double end = clock_.ticks() + work; clock_.ticks() < end;) {
    Script start = parts.local_search->best();
    start.resize(parts.random.below(start.size()));
    const double share = std::exp2(-2 - 4 * parts.random.fraction());
    search(parts, options_for(parts, round + 1), std::move(start), share * work);
  }
}

// A search with a bound must beat the best plan. One without finds the local search another start.
SearchOptions Planner::options_for(Parts& parts, std::size_t round) {
  SearchOptions options;
  for (const Constraint& each : task_.constraints) options.is_wanted.push_back(each.is_hard());
  if (round == 0 && seed_ == 0) return options;

  Random& random = parts.random;
  const bool has_plan = cost_to_beat_ < Deadline::kNever;
  options.seed = 1 + random.below(kNone);
  options.share_of_wait = 0.1 + 0.8 * random.fraction();
  options.waits_only_for_changes = random.below(4) == 0;
  options.trusts_dead_ends = random.below(4) != 0;
  // The range of quanta widens with the rounds.
  const double middle = parts.makespan > 0 ? parts.makespan / 16 : 1;
  const double octaves = std::min(2 + round / 2.0, 7.0) * (2 * random.fraction() - 1);
  options.quantum = std::max(kSeparation, up_to_grid(middle * std::exp2(octaves)));
  if (!has_plan) return options;

  if (random.below(3) != 0) options.bound = cost_to_beat_;
  options.weight_of_cost = std::exp2(6 * random.fraction() - 1);
  const double share_of_new = std::pow(random.fraction(), 2), share_kept = 1 - share_of_new / 4;
  for (std::size_t index = 0; index < task_.constraints.size(); ++index) {
    const bool is_met = index < parts.is_met.size() && parts.is_met[index];
    if (random.fraction() < (is_met ? share_kept : share_of_new)) options.is_wanted[index] = true;
  }
  const std::size_t count = task_.constraints.size();
  if (count > 0) options.is_wanted[random.below(count)] = true;
  return options;
}

void Planner::improve(Parts& parts, double work) {
  if (offered_) {
    Script script = script_of(*std::exchange(offered_, std::nullopt), parts.simulator);
    parts.local_search->start_from(std::move(script));
  }
  if (!parts.local_search->has_script()) return;
  for (const std::int64_t start = clock_.ticks(); clock_.ticks() - start < work;) {
    clock_.tick(64);
    parts.local_search->step();
  }
}

// A plan that costs the same replaces one that has not yet been given.
void Planner::consider(Parts& parts, const Script& script, Score score) {
  const auto is_news = [&](double cost) {
    return is_cheaper(cost, cost_to_beat_) || (news_ && !is_cheaper(cost_to_beat_, cost));
  };
  if (!is_news(score.cost)) return;
  TimedPlan plan = parts.runner.plan_of(script);
  std::vector<Monitor::Violation> violations;
  const Verdict verdict = keep_what_applies(parts.validator, plan, clock_);
  if (!verdict.valid) return;

  parts.validator.monitor.log = &violations;
  parts.validator.check(plan.steps, plan.timings, clock_);
  parts.validator.monitor.log = nullptr;
  if (!is_news(cost_of(task_, verdict.value))) return;
  parts.makespan = parts.validator.world.makespan - task_.time;
  parts.is_met.assign(task_.constraints.size(), true);
  for (const Monitor::Violation& violation : violations) {
    if (violation.constraint) parts.is_met[violation.constraint - task_.constraints.data()] = false;
  }
  cost_to_beat_ = cost_of(task_, verdict.value);
  news_ = {std::move(plan), verdict.value};
}

}  // namespace sofai::hybrid
