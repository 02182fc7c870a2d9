#include "datalog/relaxed_plan.h"

#include "support/sort.h"

namespace sofai::datalog {

RelaxedPlan::RelaxedPlan(Exploration& exploration, Deadline& deadline)
    : exploration_(exploration),
      deadline_(deadline),
      symbols_(exploration.program.relations.size(), kNone),
      subgoals_(deadline) {
  const Program& program = exploration.program;
  for (const SymbolId symbol : exploration.task.symbol_ids()) {
    for (const RelationId relation : {program.true_atoms[symbol], program.false_atoms[symbol]}) {
      if (relation != kNone) symbols_[relation] = symbol;
    }
  }
}

// The dearest subgoal gets its means first, and of equally dear ones the most specific. That step
// often serves the others too.
void RelaxedPlan::find(Span<std::uint32_t> goals) {
  means_.clear();
  means_for_.clear();
  steps.truncate(0);
  purposes.clear();
  needed_atoms.clear();
  std::vector<NodeId> goal_nodes;
  for (const std::uint32_t goal : goals) goal_nodes.push_back(exploration_.goal_node(goal));
  for (const NodeId node : goal_nodes) require(node);
  for (NodeId last = kNone; !subgoals_.empty();) {
    const NodeId node = subgoals_.pop().node;
    if (std::exchange(last, node) == node) continue;
    if (!means_for_.find(node)) choose_means_for(node);
    if (exploration_.program.clauses[means_[means_for_[node]].clause].action == kNone) continue;
    if (const Purpose purpose = purpose_of(node); purpose.truth)
      needed_atoms.push_back(purpose.atom);
  }
  sort_unique(needed_atoms, deadline_);

  sort_by_cost(goal_nodes);
  for (const NodeId node : goal_nodes) place(node);
}

void RelaxedPlan::sort_by_cost(std::vector<NodeId>& nodes) const {
  sort_within(nodes, deadline_, [&](NodeId a, NodeId b) {
    return std::pair(exploration_.cost(a), a) < std::pair(exploration_.cost(b), b);
  });
}

// Any other node holds from the start.
bool RelaxedPlan::is_derived(NodeId node) const {
  return exploration_.cost(node) > 0 && exploration_.instances.supports[node].rule != kNone;
}

void RelaxedPlan::require(NodeId node) {
  deadline_.tick(8);
  const std::uint32_t cost = exploration_.cost(node);
  assert(cost != kNone);
  const std::uint32_t arity = exploration_.instances.tuple(node).size() - 1;
  if (is_derived(node)) subgoals_.push({cost, arity, node});
}

void RelaxedPlan::choose_means_for(NodeId node) {
  const SplitProgram& split = exploration_.split;
  const std::uint32_t number = split.clauses[exploration_.instances.supports[node].rule];
  const Clause& clause = exploration_.program.clauses[number];
  const std::uint32_t means = means_.size();
  means_for_[node] = means;
  means_.push_back({node, number, false});
  if (means == conditions_.size()) {
    conditions_.emplace_back();
    objects_.emplace_back();
  }
  conditions_[means].clear();
  objects_[means].resize(clause.ranges.size());
  read_support(split.derivations[number], node);
  sort_by_cost(conditions_[means]);
  for (const NodeId condition : conditions_[means]) require(condition);
  if (clause.action != kNone) credit_other_effects(exploration_.task.actions[clause.action], node);
}

// Fills in the objects and the conditions of the latest means.
void RelaxedPlan::read_support(const Derivation& derivation, NodeId node) {
  deadline_.tick(8);
  const std::uint32_t means = means_.size() - 1;
  bind_variables(derivation.literal, exploration_.instances.tuple(node), objects_[means]);
  if (derivation.parts.empty() && is_derived(node)) conditions_[means].push_back(node);
  for (std::size_t side = 0; side < derivation.parts.size(); ++side) {
    read_support(derivation.parts[side], exploration_.instances.supports[node].body[side]);
  }
}

// A cheaper effect is not credited, since the step itself may depend on it.
void RelaxedPlan::credit_other_effects(const Action& action, NodeId purpose) {
  const std::uint32_t means = means_.size() - 1;
  Binding binding;
  binding.back() = 0;
  std::copy_n(objects_[means].begin(), action.parameters.size(), binding.begin());
  for (const bool truth : {true, false}) {
    for (const Pattern& atom : truth ? action.effect.adds : action.effect.deletes) {
      const NodeId node = exploration_.find(atom, truth, binding);
      if (exploration_.cost(node) != exploration_.cost(purpose) || means_for_.find(node)) continue;
      means_for_[node] = means;
    }
  }
}

// Depth first, and the dearest condition first.
void RelaxedPlan::place(NodeId goal) {
  std::vector<std::uint32_t> stack;
  const auto visit = [&](NodeId node) {
    deadline_.tick(8);
    const std::uint32_t* means = means_for_.find(node);
    if (means && !std::exchange(means_[*means].is_placed, true)) stack.push_back(*means);
  };
  visit(goal);
  while (!stack.empty()) {
    std::vector<NodeId>& conditions = conditions_[stack.back()];
    if (conditions.empty()) {
      add_step(stack.back());
      stack.pop_back();
    } else {
      const NodeId dearest = conditions.back();
      conditions.pop_back();
      visit(dearest);
    }
  }
}

void RelaxedPlan::add_step(std::uint32_t means) {
  const ActionId action = exploration_.program.clauses[means_[means].clause].action;
  if (action == kNone) return;
  steps.add(action, objects_[means].data(), exploration_.task.actions[action].parameters.size());
  purposes.push_back(purpose_of(means_[means].purpose));
}

RelaxedPlan::Purpose RelaxedPlan::purpose_of(NodeId node) const {
  const Tuple tuple = exploration_.instances.tuple(node);
  const SymbolId symbol = symbols_[tuple[0]];
  return {exploration_.task.symbols[symbol].atom(tuple.begin() + 1),
          exploration_.program.true_atoms[symbol] == tuple[0]};
}

}  // namespace sofai::datalog
