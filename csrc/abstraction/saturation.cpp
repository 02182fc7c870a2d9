#include "abstraction/saturation.h"

namespace sofai {
namespace {

// Costs and distances are cut off here, so that adding two never overflows.
constexpr WholeCost kGreatestWholeCost = (1 << 30) - 1;

}  // namespace

std::vector<WholeCost> Saturator::label_costs(const Abstraction& abstraction,
                                              const OperatorCosts& costs) {
  deadline_.tick(32 + abstraction.labels.size() + abstraction.labels.item_count() / 4);
  std::vector<WholeCost> least(abstraction.labels.size(), kGreatestWholeCost);
  for (const std::size_t label : abstraction.labels.ids()) {
    for (const SasOperatorId op : abstraction.labels[label])
      least[label] = std::min(least[label], costs[op]);
  }
  return least;
}

GoalDistances Saturator::goal_distances(const Abstraction& abstraction, const OperatorCosts& costs,
                                        AbstractId last) {
  const std::vector<WholeCost> lengths = label_costs(abstraction, costs);
  GoalDistances distances(abstraction.size(), kNoWayToGoal);
  deadline_.tick(abstraction.size() / 8 + abstraction.goals.size());
  queue_.clear();
  for (const AbstractId goal : abstraction.goals) {
    distances[goal] = 0;
    queue_.push(0, NodeId(std::size_t{goal}));
  }
  for (CostQueue::Item item; queue_.pop(item);) {
    const AbstractId state(std::size_t{item.node});
    if (distances[state] < static_cast<WholeCost>(item.cost)) continue;
    if (last != kNone && distances[last] <= distances[state]) break;
    deadline_.tick(10 + abstraction.arcs[state].size());
    for (const auto [source, label] : abstraction.arcs[state]) {
      const WholeCost distance = std::min(distances[state] + lengths[label], kGreatestWholeCost);
      if (distance >= distances[source]) continue;
      distances[source] = distance;
      queue_.push(distance, NodeId(std::size_t{source}));
    }
  }
  return distances;
}

std::vector<WholeCost> Saturator::saturated_costs(const Abstraction& abstraction,
                                                  const GoalDistances& distances) {
  constexpr WholeCost kUnused = std::numeric_limits<WholeCost>::min();
  std::vector<WholeCost> needed(abstraction.labels.size(), kUnused);
  for (const AbstractId state : abstraction.arcs.ids()) {
    deadline_.tick(2 + abstraction.arcs[state].size() / 2);
    if (distances[state] == kNoWayToGoal) continue;
    for (const auto [source, label] : abstraction.arcs[state]) {
      needed[label] = std::max(needed[label], distances[source] - distances[state]);
    }
  }
  deadline_.tick(16 + needed.size());
  for (std::size_t label = 0; label < needed.size(); ++label) {
    if (needed[label] == kUnused || abstraction.may_loop[label]) {
      needed[label] = std::max(needed[label], 0);
    }
  }
  return needed;
}

void Saturator::subtract(const Abstraction& abstraction, const GoalDistances& distances,
                         OperatorCosts& costs) {
  const std::vector<WholeCost> needed = saturated_costs(abstraction, distances);
  deadline_.tick(abstraction.labels.item_count() / 4);
  for (std::size_t label = 0; label < needed.size(); ++label) {
    if (needed[label] == 0) continue;
    for (const SasOperatorId op : abstraction.labels[label]) {
      assert(needed[label] <= costs[op]);
      costs[op] = std::min(costs[op] - needed[label], kGreatestWholeCost);
    }
  }
}

}  // namespace sofai
