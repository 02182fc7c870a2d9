#include "relaxation/additive.h"

namespace sofai {
namespace {

// Additive costs can grow exponentially. They only rank supporters, so they may saturate.
constexpr std::uint32_t kHighestCost = 1 << 20;
constexpr std::uint32_t kMostRepetitions = 1 << 16;
// An effect that does not help now may help after other steps. It counts as this many.
constexpr std::uint32_t kRepetitionsWithoutGain = 8;
// A typical cost weighs this much: fine enough to rank routes, and low enough for the buckets.
constexpr double kTypicalWeight = 8, kHighestWeight = 1000;
constexpr std::uint32_t kCostSamples = 255;
// With a seed, each weight is this many times as large, and half of them are raised by 1.
constexpr std::uint32_t kSeededScale = 4;

// The median of the costs above 0, from a sample.
double typical_cost(const GroundTask& task) {
  std::vector<double> costs;
  const std::uint32_t stride = 1 + task.costs.size() / kCostSamples;
  for (std::uint32_t number = 0; number < task.costs.size(); ++number) {
    const double cost = task.costs[EffectId(number)];
    if (cost == 0) continue;
    costs.push_back(cost);
    number += stride - 1;
  }
  if (costs.empty()) return 1;
  std::nth_element(costs.begin(), costs.begin() + costs.size() / 2, costs.end());
  return costs[costs.size() / 2];
}

}  // namespace

AdditiveCosts::AdditiveCosts(const Relaxation& relaxation, Weighting weighting, std::uint64_t seed,
                             Deadline& deadline)
    : graph_(relaxation),
      deadline_(deadline),
      unstarted_(deadline),
      progress_(deadline),
      unconditional_(deadline),
      nodes_(deadline),
      repetitions_(deadline, relaxation.node_count, 1),
      is_goal_(deadline, relaxation.node_count, false),
      surpluses_(deadline, relaxation.subgoals.size(), 0),
      queue_(deadline) {
  const GroundTask& task = relaxation.task;
  if (weighting == Weighting::kCosts) cost_per_weight_ = typical_cost(task) / kTypicalWeight;
  for (const RelaxedId id : graph_.operators.ids()) {
    deadline_.tick(2);
    const auto [op, effect] = graph_.operators[id];
    const std::uint32_t missing = graph_.conditions[id].size();
    std::uint32_t weight = op != kNone || missing == 0;
    if (op != kNone && weighting == Weighting::kCosts) {
      double cost = task.least_cost(op);
      if (effect != task.first_effect(op)) cost += task.costs[effect];
      weight += std::min(kHighestWeight, std::round(cost / cost_per_weight_));
    }
    if (seed != 0 && op != kNone) weight = kSeededScale * weight + (scramble(seed, op) >> 63);
    unstarted_.push_back({missing, weight});
    if (missing == 0) unconditional_.push_back(id);
  }
  if (seed != 0) cost_per_weight_ /= kSeededScale;
}

void AdditiveCosts::leave_out_forbidden(const Mutexes& mutexes) {
  unconditional_.clear();
  for (const RelaxedId id : graph_.operators.ids()) {
    deadline_.tick();
    const OperatorId op = graph_.operators[id].op;
    if (op != kNone && mutexes.is_forbidden(op)) unstarted_[id].missing = kNone;
    if (unstarted_[id].missing == 0) unconditional_.push_back(id);
  }
}

bool AdditiveCosts::explore_without(Span<RelaxedId> left_out, const GroundState& state,
                                    Span<FactId> goal, std::size_t wanted) {
  nodes_.assign(graph_.node_count, {});
  progress_.assign(unstarted_);
  for (const RelaxedId id : left_out) progress_[id].missing = kNone;
  queue_.clear();
  graph_.each_true_node(state, deadline_, [&](NodeId node) { offer(node, 0, kNone); });
  is_goal_.assign(graph_.node_count, false);
  std::size_t open_goals = 0;
  for (const FactId fact : goal) open_goals += !std::exchange(is_goal_[fact], true);
  open_goals = std::min(open_goals, wanted);
  if (surpluses_.empty() && !clock) return propagate<true>(open_goals);
  values_ = state.values;
  for (std::uint32_t subgoal = 0; subgoal < surpluses_.size(); ++subgoal) {
    surpluses_[subgoal] = graph_.subgoals.surplus(subgoal, values_, deadline_);
  }
  return propagate<false>(open_goals);
}

// Dijkstra's algorithm. With numbers it goes on past the goals, as a plan may need supplies that
// are further away.
template <bool kIsPlain>
bool AdditiveCosts::propagate(std::size_t open_goals) {
  deadline_.tick(2 * unconditional_.size());
  Progress* const progress = progress_.begin();
  for (const RelaxedId id : unconditional_) {
    if (progress[id].missing == 0) fire<kIsPlain>(id, 0);
  }
  const bool is_numeric = !kIsPlain && !surpluses_.empty();
  for (CostQueue::Item item; (is_numeric || open_goals > 0) && queue_.pop(item);) {
    if (nodes_[item.node].cost < item.cost) continue;
    open_goals -= open_goals > 0 && is_goal_[item.node];
    const Span<RelaxedId> waiting = graph_.waiting[item.node];
    deadline_.tick(4 + waiting.size());
    for (const RelaxedId id : waiting) {
      progress[id].cost += item.cost;
      if (--progress[id].missing == 0) fire<kIsPlain>(id, item.cost);
    }
  }
  return open_goals == 0;
}

// A sum of thousands of saturated costs can wrap around, which `least_cost` makes harmless.
template <bool kIsPlain>
inline void AdditiveCosts::fire(RelaxedId id, std::uint32_t least_cost) {
  std::uint32_t cost = std::clamp(progress_[id].cost, least_cost, kHighestCost);
  if (!kIsPlain && clock) {
    const OperatorId op = graph_.operators[id].op;
    cost = op == kNone ? least_cost : clock->finish(op, least_cost);
    if (cost == kNone) return;
  }
  for (const NodeId node : graph_.effects[id]) offer(node, cost, id);
  if (!kIsPlain) fire_achievers(id, cost);
}

void AdditiveCosts::fire_achievers(RelaxedId id, std::uint32_t cost) {
  deadline_.tick(graph_.achievers[id].size());
  for (const Achiever& achiever : graph_.achievers[id]) {
    const Subgoal& subgoal = graph_.subgoals[achiever.subgoal];
    if (nodes_[subgoal.node].cost <= cost) continue;
    const double step = gain(achiever, graph_.operators[id].effect);
    std::uint32_t count = 1;
    if (subgoal.kind != Subgoal::kSupply) {
      // An effect that waits for a gain is taken to add 1 by then.
      const bool waits = achiever.needs != kNone && !(step > 0);
      count = repetitions_for(-surpluses_[achiever.subgoal], waits ? 1 : step, subgoal.is_strict);
    }
    deadline_.tick(6);
    const std::uint32_t total = cost + (count - 1) * unstarted_[id].cost;
    if (offer(subgoal.node, std::min(total, kHighestCost), id)) repetitions_[subgoal.node] = count;
  }
}

inline bool AdditiveCosts::offer(NodeId node, std::uint32_t cost, RelaxedId supporter) {
  if (cost >= nodes_[node].cost) return false;
  nodes_[node] = {cost, supporter};
  queue_.push(cost, node);
  return true;
}

double AdditiveCosts::gain(const Achiever& achiever, EffectId effect) {
  if (!std::isnan(achiever.gain)) return achiever.gain;
  // The effect is applied to `values_`, and then taken back.
  const Span<GroundUpdate> updates = graph_.task.updates[effect];
  deadline_.tick(6 * updates.size());
  amounts_.clear();
  old_values_.clear();
  for (const GroundUpdate& update : updates) {
    amounts_.push_back(graph_.task.numbers->value(update.amount, values_));
    old_values_.push_back(values_[update.variable]);
  }
  for (std::size_t index = 0; index < updates.size(); ++index) {
    double& value = values_[updates[index].variable];
    value = updated(updates[index].kind, value, amounts_[index]);
  }
  const double after = graph_.subgoals.surplus(achiever.subgoal, values_, deadline_);
  for (std::size_t index = 0; index < updates.size(); ++index) {
    values_[updates[index].variable] = old_values_[index];
  }
  return after - surpluses_[achiever.subgoal];
}

std::uint32_t AdditiveCosts::repetitions_for(double deficit, double gain, bool is_strict) {
  if (std::isnan(deficit)) return 1;
  if (!(gain > 0)) return kRepetitionsWithoutGain;
  constexpr double kRounding = 1e-9;
  const double exact = deficit / gain;
  const double count = is_strict ? std::floor(exact + kRounding) + 1 : std::ceil(exact - kRounding);
  return count < kMostRepetitions ? std::max(count, 1.0) : kMostRepetitions;
}

}  // namespace sofai
