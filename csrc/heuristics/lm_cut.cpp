#include "heuristics/lm_cut.h"

#include "ground/costs.h"

namespace sofai {
namespace {

constexpr std::uint32_t kHighestCost = 1u << 31;
constexpr double kRounding = 1e-8, kMostRepeats = 1e6;
// With numbers, costs are split into parts, and the dearest has about this many.
constexpr double kPartsOfDearestCost = 1 << 14;

double scale_for(const Relaxation& graph) {
  const double scale = whole_cost_scale(graph.task);
  if (graph.achievers.item_count() == 0) return scale;
  const double finer = finest_cost_scale(graph.task, kPartsOfDearestCost);
  return are_costs_whole(graph.task) ? std::max(scale, finer) : finer;
}

// The linear subgoals whose variables are only increased and decreased. An assignment may bring a
// subgoal nearer without being among its achievers.
std::vector<std::uint32_t> countable_subgoals(const Relaxation& graph, Deadline& deadline) {
  std::vector<bool> is_assigned(graph.task.numbers->initial_values.size());
  for (const EffectId effect : graph.task.updates.ids()) {
    deadline.tick(1 + graph.task.updates[effect].size());
    for (const GroundUpdate& update : graph.task.updates[effect]) {
      if (!is_additive(update.kind)) is_assigned[update.variable] = true;
    }
  }
  std::vector<std::uint32_t> countable;
  for (std::uint32_t index = 0; index < graph.subgoals.size(); ++index) {
    const Subgoal& subgoal = graph.subgoals[index];
    const std::vector<LinearForm::Summand>& summands = subgoal.surplus.summands;
    const auto jumps = [&](const auto& summand) { return is_assigned[summand.variable]; };
    if (subgoal.kind == Subgoal::kSupply || !subgoal.surplus.is_linear()) continue;
    if (std::none_of(summands.begin(), summands.end(), jumps)) countable.push_back(index);
  }
  return countable;
}

class LMCut : public Heuristic {
 public:
  LMCut(Scratch& scratch, Span<FactId> goal);

  double evaluate(const GroundState& state, StateId, StateId) override;

 private:
  struct Operator {
    std::uint32_t cost;          // what is left of it
    std::uint32_t missing : 31;  // conditions that have not been reached
    std::uint32_t has_gains : 1;
    NodeId supporter;  // its dearest condition, once all are reached
    OperatorId origin;
  };
  // An operator of a cut, which must be applied this often if no other one is.
  struct Crossing {
    std::uint32_t id;
    double repeats;
  };
  enum Zone : std::uint8_t { kNeither, kBeforeGoal, kGoal };

  void add_operator(Span<NodeId> conditions, Span<NodeId> effects, Span<double> gains,
                    OperatorId origin);
  void find_shortfalls(const GroundState& state);
  double repeats(std::uint32_t id, std::size_t effect) const;
  std::uint32_t cost_of_repeats(std::uint32_t id, double repeats) const;
  void find_max_costs();
  void lower_max_costs();
  void offer_effects(std::uint32_t id);
  void offer(NodeId node, std::uint32_t cost);
  void mark_goal_zone();
  void find_cut();
  double repeats_to_cross(std::uint32_t id) const;
  std::uint32_t pay_for_cut();

  const Relaxation& graph_;
  Deadline& deadline_;
  NodeId start_, goal_;  // two nodes of our own
  double scale_ = 1;     // of costs, which are rounded down to whole numbers
  bool are_costs_whole_;
  Buffer<Operator> unused_, operators_;
  Rows<NodeId> conditions_, effects_;
  // What an operator adds to each of its effects, or kUndefined if once may be enough. The row is
  // empty if that holds for all.
  Rows<double> gains_;
  const std::vector<std::uint32_t> countable_;
  Buffer<double, NodeId> shortfalls_;  // of those subgoals, and 0 for any other node
  Rows<std::uint32_t, NodeId> waiting_, achievers_;
  Buffer<std::uint32_t, NodeId> max_costs_;  // h^max
  Buffer<Zone, NodeId> zones_;
  Buffer<NodeId> holding_, stack_;
  Buffer<Crossing> cut_;
  CostQueue queue_;
};

LMCut::LMCut(Scratch& scratch, Span<FactId> goal)
    : graph_(scratch.relaxation),
      deadline_(scratch.deadline),
      start_(graph_.node_count),
      goal_(start_ + 1),
      scale_(scale_for(graph_)),
      are_costs_whole_(are_costs_whole(graph_.task)),
      unused_(deadline_),
      operators_(deadline_),
      conditions_(deadline_),
      effects_(deadline_),
      gains_(deadline_),
      countable_(countable_subgoals(graph_, deadline_)),
      shortfalls_(deadline_, goal_, 0),
      waiting_(deadline_),
      achievers_(deadline_),
      max_costs_(deadline_),
      zones_(deadline_),
      holding_(deadline_),
      stack_(deadline_),
      cut_(deadline_),
      queue_(deadline_) {
  std::vector<double> gains;
  for (const RelaxedId id : graph_.operators.ids()) {
    const OperatorId op = graph_.operators[id].op;
    if (op != kNone && scratch.transitions.is_forbidden(op)) continue;
    stack_.clear();
    graph_.each_achieved_node(id, [&](NodeId node) { stack_.push_back(node); });
    gains.clear();
    // Several conditional effects may add to one subgoal at once.
    if (!graph_.achievers[id].empty() && !graph_.task.has_conditional_effects(op)) {
      gains.resize(graph_.effects[id].size(), kUndefined);
      for (const Achiever& achiever : graph_.achievers[id]) gains.push_back(achiever.gain);
    }
    add_operator(graph_.conditions[id], stack_, gains, op);
  }
  stack_.clear();
  stack_.append(goal);
  add_operator(stack_, {&goal_, 1}, {}, kNone);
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

void LMCut::add_operator(Span<NodeId> conditions, Span<NodeId> effects, Span<double> gains,
                         OperatorId origin) {
  deadline_.tick(8);
  if (conditions.empty()) conditions = {&start_, 1};
  const std::uint32_t cost =
      origin == kNone ? 0 : whole_cost(graph_.task.least_cost(origin), scale_);
  unused_.push_back(
      {cost, static_cast<std::uint32_t>(conditions.size()), !gains.empty(), kNone, origin});
  conditions_.push_back(conditions);
  effects_.push_back(effects);
  gains_.push_back(gains);
}

double LMCut::evaluate(const GroundState& state, StateId, StateId) {
  holding_.assign(1, start_);
  graph_.each_true_node(state, deadline_, [&](NodeId node) { holding_.push_back(node); });
  find_shortfalls(state);
  find_max_costs();
  if (max_costs_[goal_] == kNone) return kDeadEnd;
  double total = 0;
  while (max_costs_[goal_] != 0) {
    mark_goal_zone();
    find_cut();
    total += pay_for_cut();
    lower_max_costs();
  }
  return are_costs_whole_ ? std::ceil(total / scale_) : total / scale_;
}

// Each is a little less than it seems, since comparisons have a tolerance and sums are rounded.
void LMCut::find_shortfalls(const GroundState& state) {
  for (const std::uint32_t index : countable_) {
    const Subgoal& subgoal = graph_.subgoals[index];
    double size = 1 + std::abs(subgoal.surplus.constant);
    for (const auto& [variable, weight] : subgoal.surplus.summands) {
      size += std::abs(weight * state.values[variable]);
    }
    const double surplus = graph_.subgoals.surplus(index, state.values, deadline_);
    shortfalls_[subgoal.node] = -surplus - kRounding * size;
  }
}

// How often an operator must be applied to achieve one of its effects by itself.
double LMCut::repeats(std::uint32_t id, std::size_t effect) const {
  if (!operators_[id].has_gains) return 1;
  const double needed = shortfalls_[effects_[id][effect]] / gains_[id][effect];
  return needed > 1 ? std::min(needed, kMostRepeats) : 1;
}

std::uint32_t LMCut::cost_of_repeats(std::uint32_t id, double repeats) const {
  return std::min<double>(operators_[id].cost * repeats, kHighestCost - 1);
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
  const std::uint32_t before = max_costs_[op.supporter];
  const Span<NodeId> effects = effects_[id];
  if (!op.has_gains) {
    for (const NodeId node : effects) offer(node, before + op.cost);
    return;
  }
  deadline_.tick(3 * effects.size());
  for (std::size_t effect = 0; effect < effects.size(); ++effect) {
    offer(effects[effect], before + cost_of_repeats(id, repeats(id, effect)));
  }
}

inline void LMCut::offer(NodeId node, std::uint32_t cost) {
  cost = std::min(cost, kHighestCost);
  if (cost >= max_costs_[node]) return;
  max_costs_[node] = cost;
  queue_.push(cost, node);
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
      const double needed = repeats_to_cross(id);
      if (needed != 0) cut_.push_back({id, needed});
      // If once is not enough to cross, then its other effects can help others across.
      if (needed == 1) continue;
      for (const NodeId effect : effects_[id]) {
        if (zones_[effect] != kNeither) continue;
        zones_[effect] = kBeforeGoal;
        stack_.push_back(effect);
      }
    }
  }
}

// 0 if the operator has no effect in the goal zone.
inline double LMCut::repeats_to_cross(std::uint32_t id) const {
  const Span<NodeId> effects = effects_[id];
  double fewest = 0;
  for (std::size_t effect = 0; effect < effects.size() && fewest != 1; ++effect) {
    if (zones_[effects[effect]] != kGoal) continue;
    fewest = fewest == 0 ? repeats(id, effect) : std::min(fewest, repeats(id, effect));
  }
  return fewest;
}

// Returns the cost of the cheapest way across the cut, and takes its part of that off each
// operator.
std::uint32_t LMCut::pay_for_cut() {
  deadline_.tick(8 * cut_.size());
  assert(!cut_.empty());
  std::uint32_t paid = kNone;
  // The effects of one operator are consecutive. The first stands for them all, so that the
  // operator pays once.
  for (auto& [id, repeats] : cut_) {
    paid = std::min(paid, cost_of_repeats(id, repeats));
    while (id > 0 && operators_[id - 1].origin == operators_[id].origin) --id;
  }
  std::sort(cut_.begin(), cut_.end(), [](const Crossing& a, const Crossing& b) {
    return std::pair(a.id, a.repeats) < std::pair(b.id, b.repeats);
  });
  queue_.clear();
  std::uint32_t previous = kNone;
  for (const auto [first, repeats] : cut_) {
    if (std::exchange(previous, first) == first) continue;
    const std::uint32_t part = std::min<double>(std::ceil(paid / repeats), operators_[first].cost);
    for (std::uint32_t id = first; operators_[id].origin == operators_[first].origin; ++id) {
      deadline_.tick(2);
      Operator& op = operators_[id];
      op.cost -= part;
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
