#include "datalog/instances.h"

namespace sofai::datalog {
namespace {

bool has_variable(const Literal& literal, std::uint32_t variable) {
  const auto is_it = [&](Term term) { return term.is_variable && term.index == variable; };
  return std::any_of(literal.terms.begin(), literal.terms.end(), is_it);
}

}  // namespace

Instances::Instances(const Program& program, const SplitProgram& split, Deadline& deadline)
    : supports(deadline),
      program_(program),
      split_(split),
      deadline_(deadline),
      uses_(program.relations.size()),
      tuples_(deadline),
      nodes_(deadline),
      edges_(deadline),
      unexpanded_static_nodes_(deadline),
      keys_(deadline),
      last_members_(deadline),
      members_(deadline) {
  for (std::uint32_t number = 0; number < split.rules.size(); ++number) {
    deadline.tick(32);
    const Clause& rule = split.rules[number];
    objects_.resize(std::max(objects_.size(), rule.ranges.size()));
    std::vector<std::uint32_t> shared;
    for (std::uint32_t variable = 0; variable < rule.ranges.size(); ++variable) {
      if (!has_variable(rule.body.front(), variable)) continue;
      if (has_variable(rule.body.back(), variable)) shared.push_back(variable);
    }
    for (std::uint32_t side = 0; side < rule.body.size(); ++side) {
      uses_[rule.body[side].relation].push_back({number, side, shared});
    }
  }
  for (const std::size_t row : program.static_tuples.ids()) node_for(program.static_tuples[row]);
}

NodeId Instances::node_for(Tuple tuple) {
  deadline_.tick(24);
  const auto [node, is_new] = tuples_.insert(tuple);
  if (!is_new) return node;
  nodes_.push_back({});
  supports.push_back({});
  if (is_static(node)) unexpanded_static_nodes_.push_back(node);
  return node;
}

bool Instances::expand_a_static_node() {
  if (unexpanded_static_nodes_.empty()) return false;
  expand(unexpanded_static_nodes_.pop_back());
  return true;
}

void Instances::expand(NodeId node) {
  nodes_[node].is_expanded = true;
  for (const Use& use : uses_[tuple(node)[0]]) {
    deadline_.tick(3);
    const Clause& rule = split_.rules[use.rule];
    if (!match(rule, rule.body[use.side], tuple(node))) continue;
    rule.body.size() == 1 ? add_instance(node, kNone, use) : join(node, use);
  }
}

// A variable that stands twice keeps its last object, and so fails the test at its first place.
bool Instances::match(const Clause& rule, const Literal& literal, Tuple tuple) {
  bind_variables(literal, tuple, objects_);
  for (std::size_t place = 0; place < literal.terms.size(); ++place) {
    const Term term = literal.terms[place];
    const ObjectId object = tuple[1 + place];
    if (object != object_of(term, objects_)) return false;
    if (term.is_variable && !rule.ranges[term.index]->has(object)) return false;
  }
  return true;
}

void Instances::join(NodeId node, const Use& use) {
  deadline_.tick(16);
  row_.assign(1, use.rule);
  for (const std::uint32_t variable : use.shared) row_.push_back(objects_[variable]);
  const auto [key, is_new] = keys_.insert(row_);
  if (is_new) last_members_.resize(2 * keys_.size(), kNone);
  members_.push_back({node, last_members_[2 * key + use.side]});
  last_members_[2 * key + use.side] = members_.size() - 1;

  const std::uint32_t other_side = 1 - use.side;
  for (std::uint32_t member = last_members_[2 * key + other_side]; member != kNone;
       member = members_[member].previous) {
    const NodeId partner = members_[member].node;
    bind_variables(split_.rules[use.rule].body[other_side], tuple(partner), objects_);
    add_instance(node, partner, use);
  }
}

// No exploration passes through a static node, so those get no edges.
void Instances::add_instance(NodeId node, NodeId partner, const Use& use) {
  deadline_.tick(8);
  const Clause& rule = split_.rules[use.rule];
  for (const auto& [first, second] : rule.unequal) {
    if (object_of(first, objects_) == object_of(second, objects_)) return;
  }
  ground(rule.head, objects_, row_);
  const NodeId head = node_for(row_);
  if (is_static(node)) {
    if (supports[head].rule == kNone) supports[head] = support(node, partner, use.rule, use.side);
    return;
  }
  add_edge(node, {partner, head, use.rule, use.side});
  if (partner == kNone || is_static(partner)) return;
  add_edge(partner, {node, head, use.rule, use.side == 0});
}

void Instances::add_edge(NodeId node, Edge edge) {
  Node& owner = nodes_[node];
  const bool is_full = (owner.edge_count & (owner.edge_count - 1)) == 0;
  if (is_full) {
    const std::uint32_t first = edges_.size();
    edges_.resize(first + std::max<std::size_t>(1, 2 * owner.edge_count));
    std::copy_n(edges_.begin() + owner.first_edge, owner.edge_count, edges_.begin() + first);
    owner.first_edge = first;
  }
  edges_[owner.first_edge + owner.edge_count++] = edge;
}

}  // namespace sofai::datalog
