#include "dispatch/greedy.h"

namespace sofai::dispatch {
namespace {

// If this many key steps fail from one state, the rest are not tried.
constexpr std::size_t kMostFailures = 30;

struct Candidate {
  bool operator<(const Candidate& other) const {
    return std::tie(rank, key) < std::tie(other.rank, other.key);
  }

  double rank;
  TimedStepId key;
  GoalNumber goal;
};

// Such as putting a plate away, once all that was ordered for it has been done.
void meet_goals_that_are_due(Roster& roster) {
  for (GoalNumber goal = 0; goal < roster.orders.size(); ++goal) {
    const Span<GoalNumber> related = roster.orders.related_orders(goal);
    const auto is_met = [&](GoalNumber other) { return roster.is_met(other); };
    if (related.empty() || is_met(goal) || !std::all_of(related.begin(), related.end(), is_met))
      continue;
    if (std::count(related.begin(), related.end(), roster.errands().back().goal) > 0)
      roster.add(Errand{goal});
  }
}

// Whether the goals that are no orders can still be met, as far as the last errand bears on them.
bool can_get_home(Roster& roster) {
  const std::size_t count = roster.errands().size();
  const TimedStepId key = roster.errands().back().key;
  for (GoalNumber goal = 0; goal < roster.orders.size(); ++goal) {
    if (roster.orders.is_order(goal) || roster.is_met(goal)) continue;
    if (!roster.orders.names_an_object_of(key, goal)) continue;
    if (!roster.add(Errand{goal, kNone, kNone, Means::Care::kLeast})) return false;
    roster.truncate(count);
  }
  return true;
}

bool take(Roster& roster, const Candidate& candidate, const DispatchRule& rule) {
  if (!std::isfinite(candidate.rank) || !roster.add(Errand{candidate.goal, candidate.key}))
    return false;
  if (!rule.looks_home || can_get_home(roster)) return true;
  roster.truncate(roster.errands().size() - 1);
  return false;
}

// By goal, in units of time.
std::vector<double> head_starts_of(const Roster& roster, const DispatchRule& rule) {
  const Orders& orders = roster.orders;
  double total_reward = 0, rewards = 0;
  for (GoalNumber goal = 0; goal < orders.size(); ++goal) {
    total_reward += orders.reward_of(goal);
    rewards += orders.reward_of(goal) > 0;
  }
  const double greed = rewards == 0 ? 0 : rule.greed * rewards / total_reward;
  std::vector<double> head_starts;
  for (GoalNumber goal = 0; goal < orders.size(); ++goal) {
    head_starts.push_back(roster.table.typical_duration *
                          (rule.head_starts[goal] + greed * orders.reward_of(goal)));
  }
  return head_starts;
}

}  // namespace

void dispatch_greedily(Roster& roster, const DispatchRule& rule, Deadline& deadline) {
  Orders& orders = roster.orders;
  const double typical = roster.table.typical_duration;
  double latest_deadline = 0;
  for (GoalNumber goal = 0; goal < orders.size(); ++goal) {
    if (std::isfinite(orders.deadline_of(goal)))
      latest_deadline = std::max(latest_deadline, orders.deadline_of(goal));
  }
  roster.truncate(0);
  roster.outlook.taste = rule.taste;
  const std::vector<double> head_starts = head_starts_of(roster, rule);
  std::vector<bool> is_begun(orders.size());
  // By step. One that has failed for an optional order, or for the way home, is not tried again.
  std::vector<bool> has_failed(roster.table.size());
  std::vector<Candidate> candidates;
  std::vector<TimedStepId> keys;
  while (true) {
    candidates.clear();
    for (GoalNumber goal = 0; goal < orders.size(); ++goal) {
      deadline.tick(4);
      if (!orders.is_order(goal) || roster.is_met(goal)) continue;
      const double head_start =
          head_starts[goal] + (is_begun[goal] ? typical * rule.persistence : 0);
      const double due = std::min(orders.deadline_of(goal), latest_deadline);
      orders.list_next_keys(goal, roster.sketch, keys);
      for (const TimedStepId key : keys) {
        if (!has_failed[key]) candidates.push_back({rule.urgency * due - head_start, key, goal});
      }
    }
    keys.clear();
    for (const Candidate& candidate : candidates) keys.push_back(candidate.key);
    roster.outlook.explore_for(keys);
    for (Candidate& candidate : candidates) {
      const double duration = roster.sketch.duration_of(candidate.key);
      const double to_start =
          roster.outlook.of_step(candidate.key).rank() - (1 + rule.taste.effort_weight) * duration;
      const double patience = roster.table.facts[candidate.key].is_batch ? rule.patience : 0;
      candidate.rank += to_start + (rule.brevity + patience) * duration;
    }
    const std::size_t tries = std::min(candidates.size(), kMostFailures);
    deadline.tick(4 * candidates.size());
    std::partial_sort(candidates.begin(), candidates.begin() + tries, candidates.end());

    bool has_dropped_a_key = false;
    const auto succeeds = [&](const Candidate& candidate) {
      if (take(roster, candidate, rule)) return true;
      const bool can_do_without = orders.is_optional(candidate.goal) || rule.looks_home;
      if (can_do_without && std::isfinite(candidate.rank))
        has_failed[candidate.key] = has_dropped_a_key = true;
      return false;
    };
    if (std::none_of(candidates.begin(), candidates.begin() + tries, succeeds)) {
      if (has_dropped_a_key) continue;
      return;
    }
    is_begun[roster.errands().back().goal] = true;
    meet_goals_that_are_due(roster);
  }
}

}  // namespace sofai::dispatch
