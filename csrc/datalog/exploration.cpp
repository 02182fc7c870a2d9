#include "datalog/exploration.h"

namespace sofai::datalog {
namespace {

// Additive costs can double at each step, so they stop growing here.
constexpr std::uint32_t kHighestCost = 1 << 30;
// In a larger graph, each node costs a few misses of the cache.
constexpr std::size_t kNodesInCache = 100'000;

}  // namespace

Exploration::Exploration(const Task& task, Deadline& deadline)
    : task(task),
      program(task, deadline),
      split(program, deadline),
      instances(program, split, deadline),
      deadline_(deadline),
      costs_(deadline),
      reached_(deadline),
      lost_(deadline),
      wanted_as_(deadline),
      queue_(deadline) {
  for (const Clause& rule : split.rules) {
    const bool is_step = rule.action != kNone;
    const std::uint32_t deletes = is_step ? task.actions[rule.action].effect.deletes.size() : 0;
    rules_.push_back({rule.weight, deletes});
  }
}

// Derives all static tuples, which hold from then on. False if the work is over first.
bool Exploration::prepare(double end) {
  while (instances.expand_a_static_node()) {
    if (deadline_.ticks() > end) return false;
  }
  costs_.resize(instances.size(), {0, 0});
  for (const std::size_t row : program.initial_tuples.ids()) {
    initial_nodes_.push_back(instances.node_for(program.initial_tuples[row]));
  }
  for (const std::size_t row : program.cost_tuples.ids()) {
    cost_nodes_.push_back(instances.node_for(program.cost_tuples[row]));
  }
  for (const Literal& goal : program.goals) {
    ground(goal, {}, tuple_);
    goal_nodes_.push_back(instances.node_for(tuple_));
  }
  wanted_as_.resize(instances.size(), 0);
  is_prepared_ = true;
  return true;
}

Exploration::Outcome Exploration::explore(Span<Atom> flipped, Span<std::uint32_t> goals,
                                          std::size_t wanted, double work) {
  const double end = deadline_.ticks() + work;
  if (!is_prepared_ && !prepare(end)) return kOutOfWork;
  start_from(flipped);
  std::size_t reached = 0;
  for (const std::uint32_t goal : goals) {
    ++wanted_as_[goal_nodes_[goal]];
    reached += cost(goal_nodes_[goal]) == 0;
  }
  CostQueue::Item next;
  while (reached < wanted && deadline_.ticks() <= end && queue_.pop(next)) {
    if (costs_[next.node].final != kNone) continue;
    costs_[next.node].final = next.cost;
    if (next.node < wanted_as_.size()) reached += wanted_as_[next.node];
    pass_on(next.node, next.cost);
  }
  for (const std::uint32_t goal : goals) wanted_as_[goal_nodes_[goal]] = 0;
  if (reached >= wanted) return kReached;
  return deadline_.ticks() > end ? kOutOfWork : kOutOfReach;
}

void Exploration::start_from(Span<Atom> flipped) {
  deadline_.tick(reached_.size() / 2 + 2 * (initial_nodes_.size() + cost_nodes_.size()));
  for (const NodeId node : reached_) costs_[node] = {};
  reached_.clear();
  queue_.clear();
  lost_.clear();
  for (const Atom atom : flipped) {
    const SymbolId symbol = task.symbol_of(atom);
    for (const bool truth : {true, false}) {
      const RelationId relation = (truth ? program.true_atoms : program.false_atoms)[symbol];
      if (relation == kNone) continue;
      tuple_of(relation, task.symbols[symbol], atom, tuple_);
      const NodeId node = instances.node_for(tuple_);
      task.initial_set.contains(atom) == truth ? lost_.push_back(node) : start_with(node);
    }
  }
  costs_.resize(instances.size());
  // For a moment the lost nodes look as if they were queued already.
  for (const NodeId node : lost_) costs_[node].best = 0;
  for (const NodeId node : initial_nodes_) start_with(node);
  for (const NodeId node : lost_) costs_[node] = {};
  for (std::size_t row = 0; row < cost_nodes_.size(); ++row) {
    start_with(cost_nodes_[row], program.cost_weights[row]);
  }
}

void Exploration::start_with(NodeId node, std::uint32_t cost) {
  if (node >= costs_.size()) costs_.resize(instances.size());
  if (std::exchange(costs_[node].best, cost) != kNone) return;
  instances.supports[node] = {};
  reached_.push_back(node);
  queue_.push(cost, node);
}

void Exploration::pass_on(NodeId node, std::uint32_t cost) {
  const Span<Instances::Edge> edges = instances.edges(node);
  if (costs_.size() < instances.size()) costs_.resize(instances.size());
  deadline_.tick((instances.size() > kNodesInCache ? 24 : 6) + edges.size());
  for (const Instances::Edge& edge : edges) {
    const std::uint32_t partner_cost = edge.partner == kNone ? 0 : costs_[edge.partner].final;
    if (partner_cost == kNone) continue;
    const RuleCosts rule = rules_[edge.rule];
    const std::uint32_t total = std::min(kHighestCost, cost + partner_cost + rule.cost);
    Costs& head = costs_[edge.head];
    if (total > head.best || head.final != kNone) continue;
    Instances::Support& support = instances.supports[edge.head];
    if (total < head.best) {
      if (head.best == kNone) reached_.push_back(edge.head);
      head.best = total;
      queue_.push(total, edge.head);
    } else if (rule.cost == 0 || rule.deletes >= rules_[support.rule].deletes) {
      continue;
    }
    support = Instances::support(node, edge.partner, edge.rule, edge.side);
  }
}

NodeId Exploration::find(const Pattern& atom, bool truth, const Binding& binding) {
  const RelationId relation = (truth ? program.true_atoms : program.false_atoms)[atom.symbol];
  if (relation == kNone) return kNone;
  deadline_.tick(12);
  tuple_of(relation, task.symbols[atom.symbol], atom.ground(binding), tuple_);
  return instances.find(tuple_);
}

}  // namespace sofai::datalog
