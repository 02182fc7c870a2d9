#include "heuristics/lm_cut.h"

#include "ground/costs.h"

namespace sofai {
namespace {

constexpr std::uint32_t kHighestCost = 1u << 31;

class LMCut : public Heuristic {
 public:
  LMCut(Scratch& scratch, Span<FactId> goal);

  double evaluate(const GroundState& state, StateId, StateId) override;

 private:
  struct Operator {
    std::uint32_t cost;     // what is left of it
    std::uint32_t missing;  // conditions that have not been reached
    NodeId supporter;       // its dearest condition, once all are reached
    OperatorId origin;
  };
  enum Zone : std::uint8_t { kNeither, kBeforeGoal, kGoal };

  void add_operator(Span<NodeId> conditions, Span<NodeId> effects, OperatorId origin);
  void find_max_costs();
  void lower_max_costs();
  void offer_effects(std::uint32_t id);
  void mark_goal_zone();
  void find_cut();
  std::uint32_t pay_for_cut();

  const Relaxation& graph_;
  Deadline& deadline_;
  NodeId start_, goal_;  // two nodes of our own
  double scale_ = 1;     // of costs, which are rounded down to whole numbers
  Buffer<Operator> unused_, operators_;
  Rows<NodeId> conditions_, effects_;
  Rows<std::uint32_t, NodeId> waiting_, achievers_;
  Buffer<std::uint32_t, NodeId> max_costs_;  // h^max
  Buffer<Zone, NodeId> zones_;
  Buffer<NodeId> holding_, stack_;
  Buffer<std::uint32_t> cut_;
  CostQueue queue_;
};

LMCut::LMCut(Scratch& scratch, Span<FactId> goal)
    : graph_(scratch.relaxation),
      deadline_(scratch.deadline),
      start_(graph_.node_count),
      goal_(start_ + 1),
      scale_(whole_cost_scale(graph_.task)),
      unused_(deadline_),
      operators_(deadline_),
      conditions_(deadline_),
      effects_(deadline_),
      waiting_(deadline_),
      achievers_(deadline_),
      max_costs_(deadline_),
      zones_(deadline_),
      holding_(deadline_),
      stack_(deadline_),
      cut_(deadline_),
      queue_(deadline_) {
  for (const RelaxedId id : graph_.operators.ids()) {
    const OperatorId op = graph_.operators[id].op;
    if (op != kNone && scratch.transitions.is_forbidden(op)) continue;
    stack_.clear();
    graph_.each_achieved_node(id, [&](NodeId node) { stack_.push_back(node); });
    add_operator(graph_.conditions[id], stack_, op);
  }
  stack_.clear();
  stack_.append(goal);
  add_operator(stack_, {&goal_, 1}, kNone);
  const auto invert = [&](const Rows<NodeId>& nodes, Rows<std::uint32_t, NodeId>& operators) {
    operators.group(goal_ + 1, deadline_, [&](auto put) {
      for (std::uint32_t id = 0; id < nodes.size(); ++id) {
        for (const NodeId node : nodes[id]) put(node, id);
      }
    });
  };
  invert(conditions_, waiting_);
  invert(effects_, achievers_);
}

void LMCut::add_operator(Span<NodeId> conditions, Span<NodeId> effects, OperatorId origin) {
  deadline_.tick(8);
  if (conditions.empty()) conditions = {&start_, 1};
  const std::uint32_t cost = origin == kNone ? 0 : graph_.task.least_cost(origin) * scale_;
  unused_.push_back({cost, static_cast<std::uint32_t>(conditions.size()), kNone, origin});
  conditions_.push_back(conditions);
  effects_.push_back(effects);
}

double LMCut::evaluate(const GroundState& state, StateId, StateId) {
  holding_.assign(1, start_);
  graph_.each_true_node(state, deadline_, [&](NodeId node) { holding_.push_back(node); });
  find_max_costs();
  if (max_costs_[goal_] == kNone) return kDeadEnd;
  double total = 0;
  while (max_costs_[goal_] != 0) {
    mark_goal_zone();
    find_cut();
    total += pay_for_cut();
    lower_max_costs();
  }
  return total / scale_;
}

void LMCut::find_max_costs() {
  operators_.assign(unused_);
  max_costs_.assign(goal_ + 1, kNone);
  queue_.clear();
  for (const NodeId node : holding_) {
    max_costs_[node] = 0;
    queue_.push(0, node);
  }
  for (CostQueue::Item item; queue_.pop(item);) {
    if (max_costs_[item.node] < item.cost) continue;
    deadline_.tick(4 + 2 * waiting_[item.node].size());
    for (const std::uint32_t id : waiting_[item.node]) {
      if (--operators_[id].missing != 0) continue;
      operators_[id].supporter = item.node;
      offer_effects(id);
    }
  }
}

// Spreads the lower costs that `pay_for_cut` has queued.
void LMCut::lower_max_costs() {
  for (CostQueue::Item item; queue_.pop(item);) {
    if (max_costs_[item.node] < item.cost) continue;
    deadline_.tick(4 + 2 * waiting_[item.node].size());
    for (const std::uint32_t id : waiting_[item.node]) {
      NodeId& supporter = operators_[id].supporter;
      if (supporter != item.node) continue;
      for (const NodeId condition : conditions_[id]) {
        if (max_costs_[condition] > max_costs_[supporter]) supporter = condition;
      }
      offer_effects(id);
    }
  }
}

inline void LMCut::offer_effects(std::uint32_t id) {
  const Operator& op = operators_[id];
  const std::uint32_t cost = std::min(max_costs_[op.supporter] + op.cost, kHighestCost);
  for (const NodeId node : effects_[id]) {
    if (cost >= max_costs_[node]) continue;
    max_costs_[node] = cost;
    queue_.push(cost, node);
  }
}

// The nodes from which the goal is reached for free.
void LMCut::mark_goal_zone() {
  zones_.assign(goal_ + 1, kNeither);
  zones_[goal_] = kGoal;
  stack_.assign(1, goal_);
  while (!stack_.empty()) {
    const Span<std::uint32_t> achievers = achievers_[stack_.pop_back()];
    deadline_.tick(1 + achievers.size());
    for (const std::uint32_t id : achievers) {
      const Operator& op = operators_[id];
      if (op.cost != 0 || op.supporter == kNone || zones_[op.supporter] == kGoal) continue;
      zones_[op.supporter] = kGoal;
      stack_.push_back(op.supporter);
    }
  }
}

// The operators that lead from what the state reaches outside the goal zone into it.
void LMCut::find_cut() {
  cut_.clear();
  stack_.assign(holding_);
  for (const NodeId node : holding_) zones_[node] = kBeforeGoal;
  while (!stack_.empty()) {
    const NodeId node = stack_.pop_back();
    deadline_.tick(2 + waiting_[node].size());
    for (const std::uint32_t id : waiting_[node]) {
      if (operators_[id].supporter != node) continue;
      const Span<NodeId> effects = effects_[id];
      const auto is_in_goal_zone = [&](NodeId effect) { return zones_[effect] == kGoal; };
      if (std::any_of(effects.begin(), effects.end(), is_in_goal_zone)) {
        cut_.push_back(id);
        continue;
      }
      for (const NodeId effect : effects) {
        if (zones_[effect] != kNeither) continue;
        zones_[effect] = kBeforeGoal;
        stack_.push_back(effect);
      }
    }
  }
}

// Takes the cut's lowest cost off each of its operators, and returns it.
std::uint32_t LMCut::pay_for_cut() {
  deadline_.tick(8 * cut_.size());
  assert(!cut_.empty());
  std::uint32_t paid = kNone;
  for (const std::uint32_t id : cut_) paid = std::min(paid, operators_[id].cost);
  // The effects of one operator are consecutive. The first stands for them all, so that the
  // operator pays once.
  for (std::uint32_t& id : cut_) {
    while (id > 0 && operators_[id - 1].origin == operators_[id].origin) --id;
  }
  sort_unique_from(cut_);
  queue_.clear();
  for (const std::uint32_t first : cut_) {
    for (std::uint32_t id = first; operators_[id].origin == operators_[first].origin; ++id) {
      deadline_.tick(2);
      Operator& op = operators_[id];
      op.cost -= paid;
      if (op.supporter == kNone) continue;
      for (const NodeId condition : conditions_[id]) {
        if (max_costs_[condition] > max_costs_[op.supporter]) op.supporter = condition;
      }
      offer_effects(id);
    }
  }
  return paid;
}

}  // namespace

HeuristicFactory lm_cut() {
  return [](Scratch& scratch, Span<FactId> goal) { return std::make_unique<LMCut>(scratch, goal); };
}

}  // namespace sofai
