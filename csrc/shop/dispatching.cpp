#include "shop/dispatching.h"

#include "shop/bounds.h"

namespace sofai::shop {
namespace {

// At each turn only the most urgent activities are tried, until they have this many modes.
constexpr std::size_t kMostTrials = 128;

// The last start at which the activity is as cheap as it can be.
Time due_date(const Activity& activity) {
  Time due = 0;
  for (const Mode& mode : activity.modes) {
    if (mode.declines) continue;
    const double least = least_cost(mode.operation());
    for (const Period& period : mode.operation().periods) {
      if (period.cost == least) due = std::max(due, period.last);
    }
  }
  return due;
}

// The weighted shortest processing time (Smith, 1956): an activity's tail, divided by what can be
// lost by lateness of those that it leads to. The latter is relative to its mean.
std::vector<double> work_per_stake(const Shop& shop, const std::vector<Time>& tails) {
  constexpr double kLeastStake = 0.2;
  std::vector<double> stakes(shop.size());
  double total = 0;
  for (ActivityId id = shop.size(); id-- > 0;) {
    const Activity& activity = shop.activities[id];
    const Operation& operation = activity.modes[0].operation();
    for (const ActivityId successor : activity.successors)
      stakes[id] = std::max(stakes[id], stakes[successor]);
    stakes[id] += operation.periods.back().cost - least_cost(operation);
    total += stakes[id];
  }
  std::vector<double> ratios(shop.size());
  for (ActivityId id = 0; total > 0 && id < shop.size(); ++id) {
    ratios[id] = tails[id] / std::max(kLeastStake, stakes[id] * shop.size() / total);
  }
  return ratios;
}

}  // namespace

PriorityRules::PriorityRules(const Shop& shop, Deadline& deadline)
    : shop_(shop), deadline_(deadline) {
  const std::vector<Time> tails = tails_of(shop);
  work_per_stake_ = work_per_stake(shop, tails);
  Time horizon = *std::max_element(tails.begin(), tails.end());
  for (const Activity& activity : shop.activities) {
    deadline.tick(32);
    latest_starts_.push_back(due_date(activity));
    if (latest_starts_.back() != kForever)
      horizon = std::max(horizon, latest_starts_.back() + activity.shortest);
  }
  for (ActivityId id = shop.size(); id-- > 0;) {
    latest_starts_[id] = std::min(latest_starts_[id], horizon - tails[id]);
    for (const Precedence& before : shop.activities[id].predecessors) {
      Time& latest = latest_starts_[before.activity];
      latest = std::min(latest, latest_starts_[id] - shop.activities[before.activity].shortest);
    }
  }
}

PriorityRules::Rule PriorityRules::random_rule(Random& random) {
  Rule rule;
  rule.waste = 0.5 + 2.5 * random.fraction();
  rule.urgency = 0.03 * std::pow(50, random.fraction());
  rule.stake = random.below(3) == 0 ? 0 : 0.1 * std::pow(20, random.fraction());
  rule.noise = 0.5 * random.fraction();
  return rule;
}

std::pair<ActivityList, Score> PriorityRules::dispatch(const Rule& rule, Random& random) const {
  ScheduleBuilder builder(shop_, deadline_);
  ActivityList list{{}, std::vector<Choice>(shop_.size())};
  std::vector<double> biases;
  std::vector<std::uint32_t> predecessors_left;
  std::vector<ActivityId> eligible;  // the most urgent first
  const auto admit = [&](ActivityId id) {
    const auto is_more_urgent = [&](ActivityId a, ActivityId b) { return biases[a] < biases[b]; };
    deadline_.tick(16 + eligible.size() / 8);
    eligible.insert(std::upper_bound(eligible.begin(), eligible.end(), id, is_more_urgent), id);
  };
  for (ActivityId id = 0; id < shop_.size(); ++id) {
    biases.push_back(rule.urgency * latest_starts_[id] + rule.stake * work_per_stake_[id] +
                     rule.noise * shop_.typical_length * random.fraction());
    predecessors_left.push_back(shop_.activities[id].predecessors.size());
    if (predecessors_left.back() == 0) admit(id);
  }

  while (!eligible.empty()) {
    double best_rank = Deadline::kNever;
    std::size_t best_index = 0, trials = 0;
    std::uint32_t best_mode = kNone;
    for (std::size_t index = 0; index < eligible.size() && trials < kMostTrials; ++index) {
      const ActivityId id = eligible[index];
      const std::vector<Mode>& modes = shop_.activities[id].modes;
      // Lateness must not put an activity off further, so the price only chooses among the modes.
      ScheduleBuilder::Outlook best;
      std::uint32_t own_mode = kNone;
      for (std::uint32_t mode = 0; mode < modes.size() && (mode == 0 || !modes[mode].declines);
           ++mode) {
        const ScheduleBuilder::Outlook outlook = builder.outlook(id, mode);
        if (!outlook.is_possible()) continue;
        ++trials;
        if (best.is_possible() && outlook.rank(rule.waste) >= best.rank(rule.waste)) continue;
        best = outlook;
        own_mode = mode;
      }
      const double rank = best.start + rule.waste * best.waste + biases[id];
      if (own_mode == kNone || rank >= best_rank) continue;
      best_rank = rank;
      best_index = index;
      best_mode = own_mode;
    }
    if (best_mode == kNone) return {};
    const ActivityId id = eligible[best_index];
    eligible.erase(eligible.begin() + best_index);
    list.order.push_back(id);
    list.choices[id].mode = best_mode;
    const Activity& activity = shop_.activities[id];
    const bool stands_alone = activity.predecessors.empty() && activity.successors.empty();
    if (stands_alone && activity.can_be_declined() && builder.outlook(id, best_mode).is_late)
      list.choices[id].mode = activity.modes.size() - 1;
    builder.place(id, list.choices[id]);
    for (const ActivityId successor : shop_.activities[id].successors) {
      if (--predecessors_left[successor] == 0) admit(successor);
    }
  }
  return {std::move(list), builder.score()};
}

}  // namespace sofai::shop
