#include "search/goal_stack.h"

namespace sofai {
namespace {

// If more goals than this fail from one state, the fault probably lies with an earlier one.
constexpr std::size_t kMostPostponed = 1;
// Each jump in a row may take back this many goals more. After the last one, a new attempt starts.
constexpr std::size_t kGoalsPerJump = 2, kMostJumps = 4;
// One attempt in this many may undo goals that it has met, as some tasks demand.
constexpr std::size_t kAttemptsPerLaxOne = 4;
// Such an attempt is going round in circles once it has sought the average goal this often.
constexpr std::size_t kRoundsOfGoals = 4;
// The goals' failures are forgotten after this many attempts, so that no order becomes fixed.
constexpr std::size_t kAttemptsRemembered = 8;
// After a setback, a goal's cost is raised at random by up to this part.
constexpr double kNoiseAfterSetback = 1;

}  // namespace

GoalStack::GoalStack(Scratch& scratch)
    : scratch_(scratch),
      layers_(goal_layers(scratch)),
      walker_(scratch, scratch.initial_state()),
      random_(1 + scratch.seed),
      failures_(scratch.deadline, scratch.task.facts.size(), 0) {}

Search::Outcome GoalStack::step() {
  if (walker_.is_busy()) {
    work_on_goal();
    return kSearching;
  }
  const Span<FactId> goals = scratch_.task.goal;
  scratch_.deadline.tick(8 + goals.size());
  const std::uint32_t open_goals = goals.size() - walker_.state().count(goals);
  fewest_open_goals_ = std::min(fewest_open_goals_, open_goals);
  if (open_goals == 0) return kFound;
  if (sought_.size() > kRoundsOfGoals * goals.size()) {
    restart();
  } else if (begin_next_goal()) {
    work_on_goal();
  } else {
    jump_back();
  }
  return kSearching;
}

void GoalStack::work_on_goal() {
  const MeansEnds::Progress progress = walker_.work();
  if (progress == MeansEnds::kMet) postponed_.clear();
  if (progress != MeansEnds::kFailed) return;
  postponed_.push_back(sought_.back().fact);
  sought_.pop_back();
  if (postponed_.size() > kMostPostponed) jump_back();
}

// False if no goal of the first open layer is left to try.
bool GoalStack::begin_next_goal() {
  const GroundState& state = walker_.state();
  std::vector<FactId> kept;
  auto layer = layers_.begin();
  for (; state.has_all(*layer); ++layer) kept.insert(kept.end(), layer->begin(), layer->end());
  for (const SoughtGoal& goal : sought_) {
    if (state.has(goal.fact)) kept.push_back(goal.fact);
  }
  const std::vector<FactId> candidates = candidates_in(*layer);
  if (candidates.empty()) return false;

  walker_.keep(kept);
  FactId goal = choose_among(candidates);
  if (goal == kNone && attempts_ % kAttemptsPerLaxOne == kAttemptsPerLaxOne / 2) {
    walker_.keep({});
    goal = choose_among(candidates);
  }
  if (goal == kNone) {
    const auto is_out_of_reach = [&](FactId fact) { return walker_.cost_of(fact) == kNone; };
    std::copy_if(candidates.begin(), candidates.end(), std::back_inserter(postponed_),
                 is_out_of_reach);
    return false;
  }
  sought_.push_back({goal, walker_.length()});
  walker_.begin(goal, /*varies=*/!is_on_course() || !postponed_.empty());
  return true;
}

// The open goals that have failed most often. They should come early, while there is still room.
std::vector<FactId> GoalStack::candidates_in(const std::vector<FactId>& layer) const {
  scratch_.deadline.tick(2 * layer.size());
  std::vector<FactId> candidates;
  std::uint32_t most_failures = 0;
  for (const FactId goal : layer) {
    if (walker_.state().has(goal) || failures_[goal] < most_failures) continue;
    if (std::find(postponed_.begin(), postponed_.end(), goal) != postponed_.end()) continue;
    if (failures_[goal] > most_failures) candidates.clear();
    most_failures = failures_[goal];
    candidates.push_back(goal);
  }
  return candidates;
}

// The first attempt takes the cheapest, which is quick and gives short plans. The others take the
// dearest, which needs the most room. kNone if a goal is out of reach.
FactId GoalStack::choose_among(const std::vector<FactId>& goals) {
  if (!walker_.explore(goals, attempts_ == 0 ? 1 : goals.size())) return kNone;
  const double sign = attempts_ == 0 ? 1 : -1;
  const double noise = attempts_ < 2 && back_jumps_ == 0 ? 0 : kNoiseAfterSetback;
  std::pair<double, FactId> best(std::numeric_limits<double>::infinity(), kNone);
  for (const FactId goal : goals) {
    if (walker_.cost_of(goal) == kNone) continue;
    best = std::min(best, {sign * walker_.cost_of(goal) * (1 + noise * random_.fraction()), goal});
  }
  return best.second;
}

void GoalStack::jump_back() {
  for (const FactId goal : postponed_) ++failures_[goal];
  postponed_.clear();
  if (sought_.size() > most_sought_) {
    most_sought_ = sought_.size();
    back_jumps_ = 0;
  }
  if (attempts_ == 0 || ++back_jumps_ > kMostJumps || sought_.empty()) return restart();
  const std::size_t reach = std::min(sought_.size(), back_jumps_ * kGoalsPerJump);
  const std::size_t kept = sought_.size() - 1 - random_.below(reach);
  walker_.go_back_to(sought_[kept].first_step);
  sought_.resize(kept);
}

void GoalStack::restart() {
  if (++attempts_ % kAttemptsRemembered == 0) failures_.assign(failures_.size(), 0);
  most_sought_ = back_jumps_ = 0;
  sought_.clear();
  postponed_.clear();
  walker_.go_back_to(0);
}

}  // namespace sofai
