#include "search/goal_layers.h"

#include <numeric>

#include "ground/object_mutexes.h"

namespace sofai {
namespace {

// The goals that are not in a layer yet, and what they rule out. A goal is named by its place.
class KeptGoals {
 public:
  KeptGoals(Scratch& scratch)
      : scratch_(scratch),
        task_(scratch.task),
        rivals_(rivals_of_goals(scratch.model.task, task_, scratch.deadline)),
        objections_(scratch.deadline, task_.facts.size(), 0),
        is_kept_(scratch.deadline, task_.facts.size(), false) {
    for (std::uint32_t goal = 0; goal < task_.goal.size(); ++goal) set_kept(goal, true);
  }

  void set_kept(std::uint32_t goal, bool is_kept) {
    scratch_.deadline.tick(4 + rivals_[goal].size());
    is_kept_[task_.goal[goal]] = is_kept;
    for (const FactId fact : rivals_[goal]) objections_[fact] += is_kept ? 1 : -1;
  }

  // A goal that no step is sure to add, such as a comparison, can come at any time.
  bool can_come_last(std::uint32_t goal) {
    const Span<OperatorId> adders = scratch_.relaxation.adders[task_.goal[goal]];
    set_kept(goal, false);
    const auto spares_the_others = [&](OperatorId op) { return spares_kept_goals(op); };
    const bool can = adders.empty() || std::any_of(adders.begin(), adders.end(), spares_the_others);
    set_kept(goal, true);
    return can;
  }

 private:
  bool spares_kept_goals(OperatorId op) const {
    scratch_.deadline.tick(4);
    for (const FactId fact : task_.preconditions[op]) {
      if (objections_[fact] > 0) return false;
    }
    for (const FactId fact : task_.deletes[task_.first_effect(op)]) {
      if (is_kept_[fact]) return false;
    }
    return true;
  }

  Scratch& scratch_;
  const GroundTask& task_;
  const Rows<FactId> rivals_;
  Buffer<std::int32_t, FactId> objections_;  // the kept goals that rule a fact out
  Buffer<bool, FactId> is_kept_;
};

}  // namespace

GoalLayers goal_layers(Scratch& scratch) {
  KeptGoals kept(scratch);
  std::vector<std::uint32_t> goals(scratch.task.goal.size());
  std::iota(goals.begin(), goals.end(), 0);
  GoalLayers layers;
  while (!goals.empty()) {
    const auto must_come_earlier = [&](std::uint32_t goal) { return !kept.can_come_last(goal); };
    auto last = std::stable_partition(goals.begin(), goals.end(), must_come_earlier);
    if (last == goals.end()) last = goals.begin();  // those that are left have no such order
    std::vector<FactId>& layer = layers.emplace_back();
    for (auto goal = last; goal != goals.end(); ++goal) {
      kept.set_kept(*goal, false);
      layer.push_back(scratch.task.goal[*goal]);
    }
    goals.erase(last, goals.end());
  }
  std::reverse(layers.begin(), layers.end());
  return layers;
}

}  // namespace sofai
