#include "sim/shorten.h"

#include "sim/elimination.h"
#include "sim/world.h"

namespace sofai {
namespace {

// What a sequence of steps comes to.
struct Outcome {
  bool is_no_worse_than(const Outcome& other) const {
    return goals_met >= other.goals_met && !(cost > other.cost);
  }

  std::size_t goals_met;
  double cost;  // lower is better, also under a metric that is maximised
};

// The goals that only a step's plain effects can make true. If the last step that does so is
// dropped, such a goal is lost, and the rest of the plan need not be tried.
class LastAchievers {
 public:
  LastAchievers(const Task& task, Deadline& deadline) : task_(task), deadline_(deadline) {
    std::vector<bool> has_nested_effect(task.symbols.size());
    for (const Action& action : task.actions) {
      each_effect(action.effect, [&](const Effect& effect) {
        if (&effect == &action.effect) return;
        for (const Pattern& pattern : effect.adds) has_nested_effect[pattern.symbol] = true;
        for (const Pattern& pattern : effect.deletes) has_nested_effect[pattern.symbol] = true;
      });
    }
    for (std::uint32_t index = 0; index < task.goals.size(); ++index) {
      deadline.tick(4);
      const Condition& goal = task.goals[index];
      if (goal.kind != Condition::kAtom || goal.atom.source != Source::kFluent) continue;
      if (has_nested_effect[goal.atom.symbol] || followed_.find(goal.atom.base)) continue;
      followed_[goal.atom.base] = index;
      if (task.initial_set.contains(goal.atom.base) == goal.negated) open_.push_back(index);
    }
  }

  void find_in(const Plan& plan) {
    std::vector<bool> is_achieved(task_.goals.size());
    goals_.clear();
    ends_.assign(plan.size() + 1, 0);
    Binding binding{};
    for (std::size_t step = plan.size(); step-- > 0;) {
      const Effect& effect = plan.bind(task_, step, binding).effect;
      const auto note = [&](const Pattern& pattern, bool negated) {
        deadline_.tick(2);
        const std::uint32_t* goal = followed_.find(pattern.ground(binding));
        if (!goal || task_.goals[*goal].negated != negated || is_achieved[*goal]) return;
        is_achieved[*goal] = true;
        goals_.push_back(*goal);
      };
      for (const Pattern& pattern : effect.adds) note(pattern, false);
      for (const Pattern& pattern : effect.deletes) note(pattern, true);
      ends_[step] = goals_.size();
    }
    within_reach = task_.goals.size();
    for (const std::uint32_t goal : open_) within_reach -= !is_achieved[goal];
  }

  // How many goals are lost for good if `step` is dropped when the plan has come to `world`.
  std::size_t lost_without(std::size_t step, const World& world) const {
    std::size_t lost = 0;
    for (std::size_t at = ends_[step + 1]; at < ends_[step]; ++at) {
      const Condition& goal = task_.goals[goals_[at]];
      lost += world.has(goal.atom.base) == goal.negated;
    }
    return lost;
  }

  std::size_t within_reach = 0;  // no part of the plan meets more goals

 private:
  const Task& task_;
  Deadline& deadline_;
  FlatMap<std::uint32_t> followed_;   // the index of each such goal, by its atom
  std::vector<std::uint32_t> open_;   // those of them that do not hold at first
  std::vector<std::uint32_t> goals_;  // by their last achiever, from the plan's end to its start
  std::vector<std::uint32_t> ends_;   // by step: where its goals end in `goals_`
};

// See sim/elimination.h. The plan is whole at every moment, so the deadline may stop this anywhere.
class LiftedReplay {
 public:
  LiftedReplay(const Task& task, Plan& plan, Deadline& deadline)
      : task_(task),
        plan_(plan),
        deadline_(deadline),
        achievers_(task, deadline),
        before_(task, deadline),
        trial_(task, deadline) {
    achievers_.find_in(plan_);
    trial_.reset();
    for (std::size_t step = 0; step < plan_.size(); ++step) apply(step, trial_);
    best_ = outcome_of_trial();
    before_.reset();
  }

  std::size_t size() const { return plan_.size(); }

  bool begin_trial(std::size_t dropped) {
    lost_goals_ = achievers_.lost_without(dropped, before_);
    if (lost_goals_ > spare_goals()) return false;
    deadline_.tick(task_.initial.facts.size() / 8);
    trial_ = before_;
    return true;
  }

  bool try_step(std::size_t step) { return apply(step, trial_); }

  bool can_lose(std::size_t step) {
    lost_goals_ += achievers_.lost_without(step, trial_);
    return lost_goals_ <= spare_goals();
  }

  bool adopt(std::size_t dropped, const std::vector<std::size_t>& kept) {
    const Outcome outcome = outcome_of_trial();
    if (!outcome.is_no_worse_than(best_)) return false;
    best_ = outcome;
    Plan shorter = plan_;
    shorter.truncate(dropped);
    for (const std::size_t step : kept) shorter.add(plan_, step);
    plan_ = std::move(shorter);
    achievers_.find_in(plan_);
    return true;
  }

  void pass(std::size_t step) { apply(step, before_); }

 private:
  std::size_t spare_goals() const { return achievers_.within_reach - best_.goals_met; }

  bool apply(std::size_t step, World& world) {
    return world.take(plan_.bind(task_, step, binding_), binding_, change_);
  }

  Outcome outcome_of_trial() {
    const bool maximizes = task_.metric && !task_.metric->minimize;
    return {trial_.satisfied_goals(), maximizes ? -trial_.plan_value() : trial_.plan_value()};
  }

  const Task& task_;
  Plan& plan_;
  Deadline& deadline_;
  LastAchievers achievers_;
  World before_, trial_;
  Outcome best_{};
  std::size_t lost_goals_ = 0;  // in the trial, for good
  Binding binding_{};
  Change change_;
};

}  // namespace

Plan shorten(const Task& task, Plan plan, Deadline deadline) {
  try {
    LiftedReplay replay(task, plan, deadline);
    eliminate_actions_in(replay);
  } catch (const OutOfTime&) {
    // The plan is as short as it has become.
  }
  return plan;
}

}  // namespace sofai
