#include "search/backward_walk.h"

#include "ground/object_mutexes.h"
#include "support/sort.h"

namespace sofai {
namespace {

constexpr double kFarthest = std::numeric_limits<double>::infinity();
constexpr std::size_t kTrialSteps = 200;  // of the random walk
// About as much as a dozen ordinary steps, or a hundred if no step has a cost of its own.
constexpr std::uint32_t kWeightOfStepAway = 100;
// Means-ends analysis succeeds soon or hardly at all, so a target gets little work at first.
constexpr double kFirstWorkPerOperator = 500, kGrowthOfWork = 1.1;
// Restoring one target can open others. A stretch is going astray past these numbers of targets.
constexpr std::size_t kMostSought = 100, kMostFailures = 3;
// After so many abandoned stretches in a row it no longer claims to be on course, and then ends.
constexpr std::size_t kSetbacksOnCourse = 24, kMostSetbacks = 100;

// The operator that leads from one state to the other, or kNone.
OperatorId step_between(Scratch& scratch, const GroundState& from, const GroundState& to) {
  Buffer<OperatorId> applicable(scratch.deadline);
  scratch.transitions.applicable(from, applicable);
  GroundState reached;
  for (const OperatorId op : applicable) {
    scratch.deadline.tick(2);
    if (!to.has_all(scratch.task.adds[scratch.task.first_effect(op)])) continue;
    reached = from;
    scratch.transitions.apply(op, reached);
    if (reached.bits == to.bits) return op;
  }
  return kNone;
}

// Sets a fact, and keeps its negation in step.
void set_truth(const GroundTask& task, FactId fact, bool is_true, GroundState& state) {
  const Fact& about = task.facts[fact];
  const FactId opposite = about.is_negation() ? about.negated() : about.negation;
  if (state.has(fact) == is_true) return;
  state.flip(fact);
  if (opposite != kNone) state.flip(opposite);
}

std::vector<FactId> all_rivals(Scratch& scratch) {
  const Rows<FactId> by_goal = rivals_of_goals(scratch.model.task, scratch.task, scratch.deadline);
  std::vector<FactId> rivals;
  for (std::uint32_t goal = 0; goal < by_goal.size(); ++goal) {
    rivals.insert(rivals.end(), by_goal[goal].begin(), by_goal[goal].end());
  }
  return rivals;
}

GroundState goal_state_without(const std::vector<FactId>& rivals, const Scratch& scratch) {
  GroundState state = scratch.initial_state();
  for (const FactId fact : rivals) set_truth(scratch.task, fact, false, state);
  for (const FactId fact : scratch.task.goal) set_truth(scratch.task, fact, true, state);
  return state;
}

}  // namespace

bool seems_reversible(Scratch& scratch) {
  if (!scratch.task.is_strips()) return false;
  Random random(3);
  Buffer<OperatorId> applicable(scratch.deadline);
  GroundState state = scratch.initial_state();
  for (std::size_t step = 0; step < kTrialSteps; ++step) {
    scratch.transitions.applicable(state, applicable);
    if (applicable.empty()) return false;
    const GroundState before = state;
    scratch.transitions.apply(applicable[random.below(applicable.size())], state);
    if (state.bits != before.bits && step_between(scratch, state, before) == kNone) return false;
  }
  return true;
}

BackwardWalk::BackwardWalk(Scratch& scratch)
    : scratch_(scratch),
      rivals_(all_rivals(scratch)),
      goal_state_(goal_state_without(rivals_, scratch)),
      walker_(scratch, goal_state_, /*is_reversible=*/true),
      random_(4 + scratch.seed),
      distances_(scratch.deadline, scratch.task.facts.size(), 0),
      least_distance_(kFarthest),
      work_per_target_(kFirstWorkPerOperator * scratch.task.operator_count()) {
  std::vector<FactId> at_stake = rivals_;
  at_stake.insert(at_stake.end(), scratch.task.goal.begin(), scratch.task.goal.end());
  sort_unique(at_stake, scratch.deadline);
  scratch.initial_state().each_fact([&](FactId fact) {
    const bool is_at_stake = std::binary_search(at_stake.begin(), at_stake.end(), fact);
    (is_at_stake ? targets_ : last_targets_).push_back(fact);
  });
  measure_distances(at_stake);
  discourage_steps_away();
}

void BackwardWalk::measure_distances(const std::vector<FactId>& at_stake) {
  RelaxedPlanner& planner = scratch_.planner(Weighting::kCosts);
  planner.start_from(scratch_.initial_state());
  planner.costs.explore(scratch_.initial_state(), at_stake);
  for (const FactId fact : at_stake) distances_[fact] = planner.costs[fact].cost;
}

// A step leads away if what it adds is further from the initial state than what it deletes. Relaxed
// plans would as soon free a hand by such a step as by any other.
void BackwardWalk::discourage_steps_away() {
  const auto distance_of = [&](Span<FactId> facts) {
    double sum = 0;
    for (const FactId fact : facts) sum += distances_[fact];
    return sum;
  };
  const auto& operators = scratch_.relaxation.operators;
  for (const RelaxedId id : operators.ids()) {
    scratch_.deadline.tick(4);
    if (operators[id].op == kNone) continue;
    const EffectId effect = operators[id].effect;
    if (distance_of(scratch_.task.adds[effect]) > distance_of(scratch_.task.deletes[effect]))
      scratch_.planner(Weighting::kCosts).costs.add_weight(id, kWeightOfStepAway);
  }
}

bool BackwardWalk::is_on_course() const { return setbacks_ < kSetbacksOnCourse; }

Search::Outcome BackwardWalk::step() {
  if (walker_.is_busy()) {
    work_on_target();
    return kSearching;
  }
  if (setbacks_ > kMostSetbacks) return kGaveUp;
  const std::vector<FactId> open = open_targets();
  if (open.empty()) {
    keep_stretch();
    if (last_targets_.empty()) return reverse_path();
    targets_.insert(targets_.end(), last_targets_.begin(), last_targets_.end());
    last_targets_.clear();
    least_distance_ = kFarthest;
    return kSearching;
  }
  if (const double now = distance(open.size()); now < least_distance_) {
    least_distance_ = now;
    keep_stretch();
  }
  if (sought_.size() == kMostSought || !begin_next_target(open)) abandon_stretch();
  return kSearching;
}

void BackwardWalk::work_on_target() {
  if (scratch_.work() > out_of_work_at_) {
    work_per_target_ *= kGrowthOfWork;
    give_up_target();
  } else if (walker_.work() == MeansEnds::kFailed) {
    give_up_target();
  }
}

std::vector<FactId> BackwardWalk::open_targets() const {
  scratch_.deadline.tick(8 + targets_.size());
  std::vector<FactId> open;
  const auto is_open = [&](FactId fact) { return !walker_.state().has(fact); };
  std::copy_if(targets_.begin(), targets_.end(), std::back_inserter(open), is_open);
  return open;
}

double BackwardWalk::distance(std::size_t open_targets) const {
  double sum = open_targets;
  walker_.state().each_fact([&](FactId fact) { sum += distances_[fact]; });
  return sum;
}

// The stretch's first target stays met. After setbacks, that one is drawn from more of the
// cheapest. False if no open target is within reach.
bool BackwardWalk::begin_next_target(const std::vector<FactId>& open) {
  walker_.keep({sought_.data(), std::min<std::size_t>(sought_.size(), 1)});
  walker_.explore(open, std::min(open.size(), 1 + setbacks_));
  std::pair<double, FactId> best(kFarthest, kNone);
  for (const FactId fact : open) {
    if (walker_.cost_of(fact) == kNone) continue;
    const double noise = sought_.empty() ? setbacks_ * random_.fraction() : 0;
    best = std::min(best, {walker_.cost_of(fact) * (1 + noise), fact});
  }
  const FactId target = best.second;
  if (target == kNone) return false;
  walker_.explore({&target, 1}, 1);
  sought_.push_back(target);
  first_step_ = walker_.length();
  out_of_work_at_ = scratch_.work() + work_per_target_;
  walker_.begin(target, /*varies=*/setbacks_ + failures_ > 0);
  return true;
}

void BackwardWalk::give_up_target() {
  walker_.drop_goal();
  walker_.go_back_to(first_step_);
  sought_.pop_back();
  if (sought_.empty() || ++failures_ > kMostFailures) abandon_stretch();
}

void BackwardWalk::keep_stretch() {
  const Path steps = walker_.path();
  kept_steps_.insert(kept_steps_.end(), steps.begin(), steps.end());
  walker_.start_here();
  sought_.clear();
  setbacks_ = failures_ = 0;
}

void BackwardWalk::abandon_stretch() {
  walker_.go_back_to(0);
  sought_.clear();
  failures_ = 0;
  ++setbacks_;
}

Search::Outcome BackwardWalk::reverse_path() {
  const bool joins_the_ends = walker_.state().bits == scratch_.initial_state().bits &&
                              goal_state_.has_all(scratch_.task.goal);
  if (!joins_the_ends) return kGaveUp;
  GroundState state = goal_state_, before;
  for (const OperatorId op : kept_steps_) {
    before = state;
    scratch_.transitions.apply(op, state);
    if (state.bits == before.bits) continue;
    plan_.push_back(step_between(scratch_, state, before));
    if (plan_.back() == kNone) return kGaveUp;
  }
  std::reverse(plan_.begin(), plan_.end());
  return kFound;
}

}  // namespace sofai
