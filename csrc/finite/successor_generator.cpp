#include "finite/successor_generator.h"

namespace sofai {
namespace {

// So few are tested faster than they are told apart.
constexpr std::uint32_t kMostInALeaf = 3;

}  // namespace

SuccessorGenerator::SuccessorGenerator(const GroundTask& task, const FiniteVariables& variables,
                                       const Mutexes* mutexes, Deadline& deadline)
    : task_(task),
      deadline_(deadline),
      operators_(deadline),
      nodes_(deadline),
      children_(deadline, 1, kNone),
      stack_(deadline) {
  for (const OperatorId op : task.operators()) {
    if (!mutexes || !mutexes->is_forbidden(op)) operators_.push_back(op);
  }
  const Rows<FactId, OperatorId> conditions = ordered_conditions(variables);
  const auto is_earlier = [&](FactId a, FactId b) {
    return std::pair(variables[a].variable, a) < std::pair(variables[b].variable, b);
  };
  std::sort(operators_.begin(), operators_.end(), [&](OperatorId a, OperatorId b) {
    deadline.tick(4);
    return std::lexicographical_compare(conditions[a].begin(), conditions[a].end(),
                                        conditions[b].begin(), conditions[b].end(), is_earlier);
  });
  Buffer<Branch> pending(deadline, 1, {0, operators_.size(), 0, 0});
  while (!pending.empty()) add_nodes(pending.pop_back(), conditions, variables, pending);
}

// The preconditions that have variables, in the order of those. The largest variables come first.
Rows<FactId, OperatorId> SuccessorGenerator::ordered_conditions(
    const FiniteVariables& variables) const {
  Rows<FactId, OperatorId> conditions(deadline_);
  Buffer<FactId> row(deadline_);
  for (const OperatorId op : task_.operators()) {
    deadline_.tick(4 + 4 * task_.preconditions[op].size());
    row.clear();
    for (const FactId fact : task_.preconditions[op]) {
      if (variables[fact].variable != kNone) row.push_back(fact);
    }
    std::sort(row.begin(), row.end(),
              [&](FactId a, FactId b) { return variables[a].variable < variables[b].variable; });
    conditions.push_back(row);
  }
  return conditions;
}

// A chain of nodes: a leaf for the operators with no more conditions, and a switch for each
// variable that comes next in the others.
void SuccessorGenerator::add_nodes(Branch branch, const Rows<FactId, OperatorId>& conditions,
                                   const FiniteVariables& variables, Buffer<Branch>& pending) {
  const auto next_condition = [&](std::uint32_t index) -> FiniteFact {
    deadline_.tick(2);
    const Span<FactId> row = conditions[operators_[index]];
    const bool is_leaf = branch.end - branch.first <= kMostInALeaf || branch.depth == row.size();
    return is_leaf ? FiniteFact{kNone, kNoFact} : variables[row[branch.depth]];
  };
  for (std::uint32_t first = branch.first, end; first < branch.end; first = end) {
    const auto [variable, value] = next_condition(first);
    for (end = first + 1; end < branch.end; ++end) {
      const FiniteFact other = next_condition(end);
      if (other.variable != variable || other.value != value) break;
    }
    if (first == branch.first || nodes_.back().variable != variable) {
      nodes_.push_back({variable, first, end, children_[branch.link]});
      children_[branch.link] = nodes_.size() - 1;
      if (variable == kNone) continue;
      nodes_.back().first = children_.size();
      children_.resize(children_.size() + variables.domain_size(variable), kNone);
    }
    pending.push_back({first, end, branch.depth + 1, nodes_.back().first + value});
  }
}

void SuccessorGenerator::applicable(const GroundState& state, FiniteState values,
                                    Buffer<OperatorId>& out) {
  out.clear();
  std::int64_t work = 0;
  stack_.push_back(children_[0]);
  while (!stack_.empty()) {
    for (std::uint32_t id = stack_.pop_back(); id != kNone; id = nodes_[id].next) {
      const Node& node = nodes_[id];
      ++work;
      if (node.variable != kNone) {
        const std::uint32_t child = children_[node.first + values[node.variable]];
        if (child != kNone) stack_.push_back(child);
        continue;
      }
      work += 2 * (node.end - node.first);
      for (std::uint32_t index = node.first; index < node.end; ++index) {
        const OperatorId op = operators_[index];
        if (state.has_all(task_.preconditions[op])) out.push_back(op);
      }
    }
  }
  deadline_.tick(2 * work);
}

}  // namespace sofai
