#include "abstraction/cost_partitioning.h"

#include "support/sort.h"

namespace sofai {
namespace {

// A larger one that does nothing for the state is not worth a second pass and its lookups.
constexpr std::uint32_t kMostStatesOfAnIdleAbstraction = 200;

bool estimates_anything(const GoalDistances& distances) {
  const auto is_positive = [](WholeCost cost) { return cost > 0 && cost != kNoWayToGoal; };
  return std::any_of(distances.begin(), distances.end(), is_positive);
}

}  // namespace

CostPartitioner::CostPartitioner(const SasTask& task,
                                 const std::vector<SharedAbstraction>& abstractions,
                                 Deadline& deadline)
    : task_(task), deadline_(deadline), saturator_(deadline) {
  for (const SharedAbstraction& abstraction : abstractions) {
    alone_.push_back({abstraction, saturator_.goal_distances(*abstraction, task.costs)});
  }
  find_stolen_costs();
}

void CostPartitioner::find_stolen_costs() {
  std::vector<std::vector<WholeCost>> wanted;
  const auto each_wish = [&](std::size_t index, auto visit) {
    const Rows<SasOperatorId>& labels = alone_[index].abstraction->labels;
    deadline_.tick(labels.item_count());
    for (const std::size_t label : labels.ids()) {
      for (const SasOperatorId op : labels[label]) visit(op, wanted[index][label]);
    }
  };
  std::vector<double> surplus(task_.costs.begin(), task_.costs.end());
  for (const auto& [abstraction, distances] : alone_) {
    wanted.push_back(saturator_.saturated_costs(*abstraction, distances));
    each_wish(wanted.size() - 1, [&](SasOperatorId op, double wish) { surplus[op] -= wish; });
  }
  for (std::size_t index = 0; index < alone_.size(); ++index) {
    double stolen = 0;
    each_wish(index, [&](SasOperatorId op, double wish) {
      const double left_by_others = surplus[op] + wish;
      stolen += left_by_others >= 0 ? std::max(0.0, wish - left_by_others)
                                    : std::max(wish, left_by_others);
    });
    stolen_costs_.push_back(std::max(stolen, 1.0));
  }
}

// The highest estimate for the costs that it steals comes first.
std::vector<std::uint32_t> CostPartitioner::greedy_order(FiniteState state, Random& random) const {
  std::vector<std::uint32_t> order;
  std::vector<double> scores;
  for (const auto& [abstraction, distances] : alone_) {
    deadline_.tick(8 + abstraction->function->work());
    const double estimate = distances[(*abstraction->function)(state)];
    scores.push_back((estimate + 1e-3 * random.fraction()) / stolen_costs_[order.size()]);
    order.push_back(order.size());
  }
  sort_within(order, deadline_,
              [&](std::uint32_t a, std::uint32_t b) { return scores[a] > scores[b]; });
  return order;
}

CostPartitioning CostPartitioner::partition_for(FiniteState state, Random& random) {
  CostPartitioning partitioning{{}, task_.costs};
  OperatorCosts& costs = partitioning.unused_costs;
  std::vector<CostPartitioning::Term> terms;
  for (const std::uint32_t index : greedy_order(state, random)) {
    const SharedAbstraction& abstraction = alone_[index].abstraction;
    GoalDistances distances = distances_up_to(alone_[index], state, costs);
    if (estimates_anything(distances)) {
      saturator_.subtract(*abstraction, distances, costs);
    } else if (abstraction->size() > kMostStatesOfAnIdleAbstraction) {
      continue;
    }
    terms.push_back({abstraction, std::move(distances)});
  }
  for (auto& [abstraction, distances] : terms) {
    const GoalDistances more = saturator_.goal_distances(*abstraction, costs);
    if (estimates_anything(more)) saturator_.subtract(*abstraction, more, costs);
    for (std::size_t id = 0; id < more.size(); ++id) {
      if (more[id] != kNoWayToGoal) distances[id] += more[id];
    }
    if (estimates_anything(distances)) {
      partitioning.terms.push_back({abstraction, std::move(distances)});
    }
  }
  return partitioning;
}

// The goal distances under `costs`, cut off at that of the state.
GoalDistances CostPartitioner::distances_up_to(const CostPartitioning::Term& alone,
                                               FiniteState state, const OperatorCosts& costs) {
  const AbstractId last = (*alone.abstraction->function)(state);
  GoalDistances distances = saturator_.goal_distances(*alone.abstraction, costs, last);
  const WholeCost needed = distances[last];
  deadline_.tick(distances.size() / 2);
  for (std::size_t id = 0; id < distances.size(); ++id) {
    if (alone.distances[id] != kNoWayToGoal) distances[id] = std::min(distances[id], needed);
  }
  return distances;
}

const CostPartitioning::Term* CostPartitioner::refutation_of(FiniteState state) const {
  for (const CostPartitioning::Term& term : alone_) {
    const AbstractionFunction& function = *term.abstraction->function;
    deadline_.tick(2 + function.work());
    if (term.distances[function(state)] == kNoWayToGoal) return &term;
  }
  return nullptr;
}

}  // namespace sofai
