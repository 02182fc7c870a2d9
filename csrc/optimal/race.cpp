#include "optimal/race.h"

#include "heuristics/lm_cut.h"

namespace sofai {
namespace {

constexpr double kWorkPerRun = 20'000;
// Smaller amounts of work say little about which search is the better.
constexpr double kNoise = 200'000;
constexpr double kLeastShare = 0.04;
// Of the limit. The rest is left to the other workers.
constexpr double kMostMemory = 0.85;

// The first round takes about 2 ms, and more in a large task.
constexpr double kFirstRoundWork = 1e6, kFirstRoundWorkPerOperator = 300;
// Each takes twice as long as the last, up to some seconds, which bounds the memory of one.
constexpr double kMostRoundWork = 4e9;
// After a round that raises the estimates by less than this part, the searches run for longer.
constexpr double kLeastGain = 0.02, kLeastPatience = 2, kMostPatience = 8;
constexpr double kWorkPerSample = 50'000, kFewestSamples = 50, kMostSamples = 1000;

}  // namespace

AStarRace::AStarRace(Scratch& scratch)
    : scratch_(scratch),
      space_(scratch),
      round_work_(kFirstRoundWork + kFirstRoundWorkPerOperator * scratch.task.operator_count()),
      random_(scratch.seed) {
  const AbstractionHeuristic* abstractions = nullptr;
  if (scratch.transitions.mutexes) {
    abstractions = &abstractions_.emplace(scratch, space_.variables());
    if (abstractions->sees_goal()) next_round_ = scratch.work() + round_work_ / 4;
    quick_.search.emplace(scratch, space_, abstractions, nullptr);
  }
  thorough_.search.emplace(scratch, space_, abstractions, lm_cut()(scratch, scratch.task.goal));
}

Search::Outcome AStarRace::step() {
  if (!can_win(lower_bound_)) return kExhausted;
  try {
    if (scratch_.work() >= next_round_) strengthen();
  } catch (const std::bad_alloc&) {
    next_round_ = Deadline::kNever;
  }
  return quick_.search ? run_next() : run(thorough_);
}

// The quick search gives way when memory runs short, since the other stores far fewer states.
Search::Outcome AStarRace::run_next() {
  const double share = quick_share(), began = scratch_.work();
  const bool is_quick = quick_credit_ > 0;
  Outcome outcome = kSearching;
  try {
    outcome = run(is_quick ? quick_ : thorough_);
    if (MemoryScope::used() > kMostMemory * MemoryScope::limit()) quick_.search.reset();
  } catch (const std::bad_alloc&) {
    if (!is_quick) throw;
    quick_.search.reset();
  }
  quick_credit_ += (share - is_quick) * (scratch_.work() - began);
  return outcome;
}

Search::Outcome AStarRace::run(Runner& runner) {
  AStar& search = *runner.search;
  search.cost_to_beat = cost_to_beat;
  const double began = scratch_.work();
  Outcome outcome;
  do {
    outcome = search.step();
  } while (outcome == kSearching && scratch_.work() < began + kWorkPerRun);
  runner.work += scratch_.work() - began;
  runner.milestones.try_emplace(search.lower_bound(), runner.work);
  lower_bound_ = std::max(lower_bound_, search.lower_bound());
  if (outcome == kFound) path_ = search.path();
  cost_to_beat = search.cost_to_beat;
  return outcome;
}

double AStarRace::Runner::work_to_reach(double bound) const {
  return kNoise + milestones.lower_bound(bound)->second;
}

double AStarRace::Runner::work_to_pass(double bound) const {
  const auto beyond = milestones.upper_bound(bound);
  return beyond == milestones.end() ? Deadline::kNever : kNoise + beyond->second;
}

// They are compared at the highest bound that both have reached.
double AStarRace::quick_share() const {
  if (quick_.milestones.empty() || thorough_.milestones.empty()) return 0.5;
  const bool is_quick_behind = quick_.search->lower_bound() < thorough_.search->lower_bound();
  const Runner& behind = is_quick_behind ? quick_ : thorough_;
  const Runner& ahead = is_quick_behind ? thorough_ : quick_;
  const double bound = behind.search->lower_bound();
  const double slowness = std::max(behind.work_to_reach(bound) / ahead.work_to_reach(bound),
                                   behind.work / ahead.work_to_pass(bound));
  const double share = std::clamp(1 / (1 + slowness * slowness), kLeastShare, 1 - kLeastShare);
  return is_quick_behind ? share : 1 - share;
}

void AStarRace::strengthen() {
  const double began = scratch_.work();
  const Runner& leader = quick_.search && quick_share() > 0.5 ? quick_ : thorough_;
  SampleStates samples(scratch_.deadline);
  const double count = std::clamp(round_work_ / kWorkPerSample, kFewestSamples, kMostSamples);
  leader.search->add_samples(count, random_, samples);
  const double gain = abstractions_->strengthen(samples, round_work_);
  patience_ = gain < kLeastGain ? std::min(2 * patience_, kMostPatience) : kLeastPatience;
  next_round_ = scratch_.work() + patience_ * (scratch_.work() - began);
  round_work_ = std::min(2 * round_work_, kMostRoundWork);
}

}  // namespace sofai
