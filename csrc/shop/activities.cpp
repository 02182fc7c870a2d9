#include "shop/activities.h"

namespace sofai::shop {
namespace {

class ActivityFinder {
 public:
  ActivityFinder(const NeedIndex& needs, const Counters& counters, const Values& weights,
                 Deadline& deadline)
      : needs_(needs),
        counters_(counters),
        task_(needs.task),
        weights_(weights),
        deadline_(deadline),
        group_of_(task_.steps.size(), kNone),
        declines_(task_.steps.size()) {}

  std::vector<StepGroup> run() {
    for (const Need& goal : needs_.of_goal()) add_goal(goal);
    add_predecessors();
    for (const TimedStepId step : task_.steps.ids()) {
      if (group_of_[step] == kNone && has_reward(step)) add_optional(step);
    }
    add_predecessors();
    if (groups_.empty()) throw NotAShop();
    return in_order_of_precedence();
  }

 private:
  void add_goal(const Need& goal) {
    if (needs_.is_about_resource(goal) || !needs_.depends_on_steps(goal)) return;
    if (const auto counted = counters_.predecessors_for(goal, {})) {
      for (const Achievers& achievers : *counted) {
        const ActivityId id = group_with(achievers.steps);
        if (id == kNone) throw NotAShop();
        groups_[id].has_goal = true;
      }
      return;
    }
    const std::vector<Need> literals = needs_.literals_of(goal);
    const bool holds = needs_.holds(goal, task_.initial_state);
    if (literals.empty() && holds) return;  // it can only be a budget, which is checked later
    if (literals.empty() || is_undone_outside(literals, kNone)) throw NotAShop();
    if (holds) return;

    std::vector<TimedStepId> working, declining;
    for (const TimedStepId step : achievers_of(literals).steps) {
      (is_effortless(step) ? declining : working).push_back(step);
    }
    // Only where the others all follow some earlier work is there any to be spared.
    if (working.empty() || hold_at_first(common_needs(working))) {
      working.insert(working.end(), declining.begin(), declining.end());
      declining.clear();
    }
    const ActivityId id = group_with(working);
    if (id == kNone) throw NotAShop();
    StepGroup& group = groups_[id];
    if (group.has_goal && group.declining_steps != declining) throw NotAShop();
    if (std::exchange(group.has_goal, true)) return;
    for (const TimedStepId step : declining) {
      if (std::exchange(group_of_[step], id) != kNone) throw NotAShop();
      declines_[step] = true;
    }
    group.declining_steps = std::move(declining);
  }

  bool hold_at_first(Span<Need> needs) const {
    return std::all_of(needs.begin(), needs.end(), [&](const Need& need) {
      return !needs_.depends_on_steps(need) || needs_.holds(need, task_.initial_state);
    });
  }

  bool is_effortless(TimedStepId step) const {
    const Span<Need> needs = needs_.of(step);
    const auto is_resource = [&](const Need& need) { return needs_.is_about_resource(need); };
    return hold_at_first(needs) && std::none_of(needs.begin(), needs.end(), is_resource);
  }

  bool has_reward(TimedStepId step) const {
    bool has_reward = false;
    needs_.each_effect(step, [&](EffectId effect, Moment) {
      deadline_.tick(2);
      for (const GroundUpdate& update : task_.ground.updates[effect]) {
        const double amount = update.amount.is_constant() ? update.amount.constant : 1;
        has_reward |= weights_[update.variable] * updated(update.kind, 0, amount) < 0;
      }
    });
    return has_reward;
  }

  // Its fellow modes are the steps that make the same change for good.
  void add_optional(TimedStepId step) {
    for (const Need& literal : needs_.lasting_changes_of(step)) {
      const ActivityId id = group_with(achievers_of({literal}).steps);
      if (id == kNone) continue;
      groups_[id].has_reward = true;
      if (group_of_[step] == id) return;
    }
    throw NotAShop();
  }

  void add_predecessors() {
    for (; finished_ < groups_.size(); ++finished_) {
      for (const Need& need : common_needs(groups_[finished_].steps)) {
        if (settle(need, finished_)) groups_[finished_].settled.push_back(need.key());
      }
    }
  }

  // Those that all the steps have, in order of their keys. Each has the earliest of its moments.
  std::vector<Need> common_needs(const std::vector<TimedStepId>& steps) const {
    std::vector<Need> common;
    for (Need need : needs_.of(steps[0])) {
      if (needs_.is_about_resource(need) || !needs_.depends_on_steps(need)) continue;
      const auto is_same = [&](const Need& other) { return other.key() == need.key(); };
      const auto has_it = [&](TimedStepId step) {
        const Span<Need> own = needs_.of(step);
        deadline_.tick(own.size());
        const Need* found = std::find_if(own.begin(), own.end(), is_same);
        if (found != own.end()) need.moment = std::min(need.moment, found->moment);
        return found != own.end();
      };
      if (std::all_of(steps.begin(), steps.end(), has_it)) common.push_back(need);
    }
    std::sort(common.begin(), common.end(),
              [](const Need& a, const Need& b) { return a.key() < b.key(); });
    return common;
  }

  bool settle(const Need& need, ActivityId id) {
    if (const auto counted = counters_.predecessors_for(need, groups_[id].steps)) {
      return std::all_of(counted->begin(), counted->end(), [&](const Achievers& achievers) {
        return add_predecessor(achievers, need, id);
      });
    }
    const std::vector<Need> literals = needs_.literals_of(need);
    if (literals.empty() || is_undone_outside(literals, id)) return false;
    const Achievers achievers = achievers_of(literals);
    if (needs_.depends_on_time(need)) return achievers.steps.empty();
    return needs_.holds(need, task_.initial_state) || add_predecessor(achievers, need, id);
  }

  bool add_predecessor(const Achievers& achievers, const Need& need, ActivityId id) {
    const ActivityId before = group_with(achievers.steps);
    if (before == kNone) return false;
    if (before != id) {
      groups_[id].predecessors.push_back(
          {before, achievers.are_at_start, need.moment == Moment::kEnd});
    }
    return true;
  }

  // A step that declines does not count, since it happens only in place of the activity.
  bool is_undone_outside(const std::vector<Need>& literals, ActivityId id) const {
    for (const Need& literal : literals) {
      for (const NeedIndex::Change& change : needs_.changes(literal.fact, !literal.truth)) {
        deadline_.tick();
        if (id == kNone || (group_of_[change.step] != id && !declines_[change.step])) return true;
      }
    }
    return false;
  }

  Achievers achievers_of(const std::vector<Need>& literals) const {
    Achievers achievers;
    std::vector<TimedStepId>& steps = achievers.steps;
    for (const Need& literal : literals) {
      for (const NeedIndex::Change& change : needs_.changes(literal.fact, literal.truth)) {
        deadline_.tick(4);
        if (change.is_conditional) throw NotAShop();
        steps.push_back(change.step);
        achievers.are_at_start &= change.is_at_start && task_.steps[change.step].is_durative();
      }
    }
    std::sort(steps.begin(), steps.end());
    steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
    return achievers;
  }

  // The activity with exactly these steps, which may be new. kNone if they overlap with another's.
  ActivityId group_with(const std::vector<TimedStepId>& steps) {
    if (steps.empty()) return kNone;
    const ActivityId id = group_of_[steps[0]];
    for (const TimedStepId step : steps) {
      if (group_of_[step] != id || declines_[step]) return kNone;
    }
    if (id != kNone) return groups_[id].steps.size() == steps.size() ? id : ActivityId(kNone);
    for (const TimedStepId step : steps) group_of_[step] = groups_.size();
    groups_.emplace_back().steps = steps;
    return groups_.size() - 1;
  }

  std::vector<StepGroup> in_order_of_precedence() {
    std::vector<std::uint32_t> successors_left(groups_.size());
    for (const StepGroup& group : groups_) {
      for (const Precedence& before : group.predecessors) ++successors_left[before.activity];
    }
    std::vector<ActivityId> backwards;
    for (ActivityId id = groups_.size(); id-- > 0;) {
      if (successors_left[id] == 0) backwards.push_back(id);
    }
    std::vector<ActivityId> new_ids(groups_.size());
    for (std::size_t index = 0; index < backwards.size(); ++index) {
      deadline_.tick(16);
      new_ids[backwards[index]] = groups_.size() - 1 - index;
      for (const Precedence& before : groups_[backwards[index]].predecessors) {
        if (--successors_left[before.activity] == 0) backwards.push_back(before.activity);
      }
    }
    if (backwards.size() < groups_.size()) throw NotAShop();
    std::vector<StepGroup> ordered;
    for (auto id = backwards.rbegin(); id != backwards.rend(); ++id) {
      ordered.push_back(std::move(groups_[*id]));
      for (Precedence& before : ordered.back().predecessors)
        before.activity = new_ids[before.activity];
    }
    return ordered;
  }

  const NeedIndex& needs_;
  const Counters& counters_;
  const TimedTask& task_;
  const Values& weights_;
  Deadline& deadline_;
  std::vector<StepGroup> groups_;
  ActivityId finished_ = 0;  // the groups before it have their predecessors
  // By step.
  std::vector<ActivityId> group_of_;
  std::vector<bool> declines_;
};

}  // namespace

std::vector<StepGroup> find_activities(const NeedIndex& needs, const Counters& counters,
                                       const Values& weights, Deadline& deadline) {
  return ActivityFinder(needs, counters, weights, deadline).run();
}

}  // namespace sofai::shop
