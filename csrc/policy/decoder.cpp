#include "policy/decoder.h"

#include "model/task_model.h"
#include "policy/beam.h"
#include "policy/greedy.h"
#include "policy/guided_search.h"
#include "sim/plan_cost.h"
#include "sim/shorten.h"

namespace sofai {
namespace {

// A beam seldom shortens a plan whose steps the model is surer of than this.
constexpr double kConfident = 0.9;
// A beam takes up to its width times as long as greedy decoding, and gains only a few steps. So it
// is narrow, and is left out where it would be a noticeable wait.
constexpr std::size_t kBeamWidth = 4;
constexpr double kMostBeamSeconds = 0.1;
// After this many passes without a new goal, a slow solver is the better use of time.
constexpr std::size_t kSearchPasses = 3000;

constexpr const char* kStageNames[] = {
    "greedy decoding", "restless decoding",           "greedy decoding",  "cautious decoding",
    "a beam of 4",     "decoding one goal at a time", "best-first search"};

}  // namespace

Rollout Decoder::decode() {
  while (stage_ != kDone) {
    try {
      if (!strategy_) strategy_ = strategy_for(stage_);
    } catch (const OutOfTime&) {
      if (stage_ == kGreedy) throw;
      // The task is being grounded for advice. The first walk's plan can already be of use.
      Rollout rollout = best_;
      rollout.out_of_time = !best_.solved;
      returned_by_ = kStageNames[best_stage_];
      return rollout;
    }
    if (strategy_) {
      const double began = Deadline::now();
      Rollout rollout = run(*strategy_, stage_seconds_);
      stage_seconds_ += Deadline::now() - began;
      if (rollout.out_of_time && !best_.solved) {
        const bool is_ahead = stage_ == kGreedy || rollout.goals_met > best_.goals_met;
        returned_by_ = kStageNames[is_ahead ? stage_ : best_stage_];
        if (!is_ahead) rollout = best_;
        rollout.out_of_time = true;
        return rollout;
      }
      record(std::move(rollout));
    }
    strategy_.reset();
    stage_seconds_ = 0;
    stage_ = static_cast<Stage>(stage_ + 1);
  }
  returned_by_ = kStageNames[best_stage_];
  return best_;
}

// Null if the stage has nothing to add to the plan so far.
std::unique_ptr<Strategy> Decoder::strategy_for(Stage stage) {
  if (stage == kGreedy)
    is_best_advised_ =
        ranker().encoder.set_advised(std::min(model_.decoder_settings.advice, most_advice));
  if (stage == kGreedy && is_restless_at_once)
    return std::make_unique<Greedy>(ranker(), Greedy::kRestless);
  if (stage == kRestless) {
    if (best_.solved || is_restless_at_once) return nullptr;
    return std::make_unique<Greedy>(ranker(), Greedy::kRestless, prefix_);
  }
  if (stage == kGreedy || (stage == kOtherGreedy && switch_advice())) {
    return std::make_unique<Greedy>(ranker(), Greedy::kPlain);
  }
  ranker().encoder.set_advised(demand_for(is_best_advised_));
  if (stage == kOtherGreedy) return nullptr;
  if (stage == kBeam) {
    if (!is_beam_worthwhile()) return nullptr;
    const std::size_t bound = best_.solved ? best_.plan.size() : SIZE_MAX;
    return std::make_unique<Beam>(ranker(), kBeamWidth, bound);
  }
  if (best_.solved) return nullptr;
  if (stage == kCautious) {
    if (!model_.decoder_settings.has_dead_ends) return nullptr;
    return std::make_unique<Greedy>(ranker(), Greedy::kCautious);
  }
  if (stage == kGoalByGoal) return std::make_unique<Greedy>(ranker(), Greedy::kGoalByGoal, prefix_);
  return std::make_unique<GuidedSearch>(ranker(), prefix_, kSearchPasses);
}

AdviceDemand Decoder::demand_for(bool is_advised) const {
  return is_advised ? most_advice : AdviceDemand::kNone;
}

// Turns advice on if it was off, or off if it was on, where another walk is worth a try.
bool Decoder::switch_advice() {
  if (best_.solved) return false;
  return ranker().encoder.set_advised(demand_for(!is_best_advised_)) != is_best_advised_;
}

bool Decoder::is_beam_worthwhile() const {
  const double expected_seconds = kBeamWidth * greedy_seconds_;
  if (expected_seconds >= kMostBeamSeconds) return false;
  if (!best_.solved) return true;
  const bool is_doubtful = best_stage_ <= kOtherGreedy && best_.confidence < kConfident;
  return is_doubtful && expected_seconds < deadline.left() / 2;
}

// Takes in what this stage has found.
void Decoder::record(Rollout rollout) {
  if (stage_ == kGreedy) greedy_seconds_ = stage_seconds_;
  if (stage_ == kGreedy || stage_ == kGoalByGoal) prefix_ = rollout.plan;
  if (stage_ != kGreedy && !improves_on_best(rollout)) return;
  if (stage_ == kOtherGreedy) {
    prefix_ = rollout.plan;
    greedy_seconds_ = stage_seconds_;
    is_best_advised_ = !is_best_advised_;
  }
  best_ = std::move(rollout);
  best_stage_ = stage_;
}

bool Decoder::improves_on_best(const Rollout& rollout) {
  // A cautious or restless walk that fails has used up things that the rest of a plan may need.
  if (stage_ == kCautious || stage_ == kRestless) return rollout.solved;
  if (!rollout.solved || !best_.solved) return rollout.goals_met > best_.goals_met;
  try {
    return cost_of_plan(task_, rollout.plan, deadline) < cost_of_plan(task_, best_.plan, deadline);
  } catch (const OutOfTime&) {
    return false;
  }
}

// Runs a strategy that has had `seconds_before` already, and drops its plan's needless steps.
Rollout Decoder::run(Strategy& strategy, double seconds_before) {
  const double began = Deadline::now() - seconds_before;
  Rollout rollout = strategy.resume();
  if (!rollout.out_of_time) {
    rollout.plan =
        shorten(ranker().encoder.task, std::move(rollout.plan), for_polishing(deadline, began));
  }
  return rollout;
}

Rollout Decoder::greedy() {
  Greedy strategy(ranker(), Greedy::kPlain);
  Rollout rollout = run(strategy);
  walk_ = strategy.walk();
  prefix_ = rollout.plan;
  return rollout;
}

Rollout Decoder::cautious() {
  Greedy strategy(ranker(), Greedy::kCautious);
  return run(strategy);
}

Rollout Decoder::beam(std::size_t width, std::size_t bound) {
  Beam strategy(ranker(), width, bound);
  return run(strategy);
}

Rollout Decoder::search(std::size_t most_passes) {
  GuidedSearch strategy(ranker(), prefix_, most_passes);
  return run(strategy);
}

void Decoder::ground_nothing_large() {
  if (!task_model_->is_grounded()) most_advice = std::min(most_advice, AdviceDemand::kIfCheap);
}

Ranker& Decoder::ranker() {
  if (!ranker_) ranker_.emplace(task_, shape_, model_, deadline, task_model_);
  return *ranker_;
}

}  // namespace sofai
