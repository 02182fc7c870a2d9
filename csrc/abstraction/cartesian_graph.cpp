#include "abstraction/cartesian_graph.h"

namespace sofai {

// Splits on one variable in a row share a node, which keeps the tree shallow.
void RefinementTree::split(AbstractId state, FiniteId variable, std::uint32_t domain_size,
                           Span<FiniteValue> values) {
  Leaf leaf = leaves_[state];
  if (leaf.first_link == 0 || cells_[leaf.first_link - 1] != variable) {
    const std::uint32_t node = cells_.size();
    std::replace(cells_.begin() + leaf.first_link, cells_.begin() + leaf.end_link, kLeaf + state,
                 node);
    cells_.push_back(variable);
    cells_.resize(cells_.size() + domain_size, kLeaf + state);
    leaf = leaves_[state] = {node + 1, node + 1 + domain_size, leaf.depth + 1};
    ++total_depth_;
  }
  for (const FiniteValue value : values) cells_[leaf.first_link + value] = kLeaf + leaves_.size();
  leaves_.push_back(leaf);
  total_depth_ += leaf.depth;
}

CartesianGraph::CartesianGraph(const SasTask& task, Deadline& deadline)
    : task_(task),
      deadline_(deadline),
      first_bits_{0},
      sets_(deadline),
      states_(1),
      tree_(std::make_unique<RefinementTree>()),
      visits_(1) {
  for (const FiniteId variable : task.variables.ids()) {
    first_bits_.push_back(first_bits_.back() + task.variables.domain_size(variable));
  }
  deadline.tick(200 + first_bits_.back());
  words_ = words_for(first_bits_.back());
  sets_.assign(words_, 0);
  for (const FiniteId variable : task.variables.ids()) {
    for (const FiniteValue value : task.values(variable)) {
      set_bit(sets_.begin(), bit_of({variable, value}));
    }
  }
}

AbstractId CartesianGraph::split(AbstractId state, FiniteId variable, Span<FiniteValue> values) {
  assert(!is_goal(state));
  deadline_.tick(150 + words_ + split_variables_.size() / 4 + task_.values(variable).size());
  const AbstractId fresh(size());
  states_.emplace_back();
  visits_.push_back(0);
  sets_.resize(sets_.size() + words_);
  Word* const kept = &sets_[state * words_];
  Word* const moved = &sets_[fresh * words_];
  std::copy_n(kept, words_, moved);
  for (const FiniteValue value : task_.values(variable))
    clear_bit(moved, bit_of({variable, value}));
  for (const FiniteValue value : values) {
    assert(has(state, {variable, value}));
    clear_bit(kept, bit_of({variable, value}));
    set_bit(moved, bit_of({variable, value}));
  }
  tree_->split(state, variable, task_.variables.domain_size(variable), values);
  if (!Span<FiniteId>(split_variables_).has(variable)) split_variables_.push_back(variable);

  const Split split{variable, {state, fresh}};
  rewire_incoming(split, detach(state, &State::incoming, &State::outgoing));
  rewire_outgoing(split, detach(state, &State::outgoing, &State::incoming));
  connect_halves(split);
  return fresh;
}

void CartesianGraph::make_goal(AbstractId state) {
  detach(state, &State::outgoing, &State::incoming);
  states_[state].is_goal = true;
}

// Removes the arcs on one side of a state, and returns them.
std::vector<CartesianGraph::Arc> CartesianGraph::detach(AbstractId state,
                                                        std::vector<Arc> State::* side,
                                                        std::vector<Arc> State::* other_side) {
  std::vector<Arc> arcs = std::exchange(states_[state].*side, {});
  arc_count_ -= arcs.size();
  ++detachings_;
  for (const Arc& arc : arcs) {
    if (std::exchange(visits_[arc.state], detachings_) == detachings_) continue;
    std::vector<Arc>& others = states_[arc.state].*other_side;
    deadline_.tick(4 + others.size() / 3);
    const auto leads_back = [&](const Arc& other) { return other.state == state; };
    others.erase(std::remove_if(others.begin(), others.end(), leads_back), others.end());
  }
  return arcs;
}

void CartesianGraph::add_arc(AbstractId source, SasOperatorId op, AbstractId target) {
  deadline_.tick(4);
  states_[source].outgoing.push_back({op, target});
  states_[target].incoming.push_back({op, source});
  ++arc_count_;
}

void CartesianGraph::rewire_incoming(const Split& split, const std::vector<Arc>& arcs) {
  for (const auto [op, source] : arcs) {
    deadline_.tick(6);
    const SasTask::Mention mention = task_.mention(op, split.variable);
    const FiniteValue after = mention.sets != kNone ? mention.sets : mention.needs;
    for (const AbstractId half : split.halves) {
      const bool arrives = after != kNone ? has(half, {split.variable, after})
                                          : share_a_value(source, half, split.variable);
      if (arrives) add_arc(source, op, half);
    }
  }
}

void CartesianGraph::rewire_outgoing(const Split& split, const std::vector<Arc>& arcs) {
  for (const auto [op, target] : arcs) {
    deadline_.tick(6);
    const SasTask::Mention mention = task_.mention(op, split.variable);
    for (const AbstractId half : split.halves) {
      const bool leaves = mention.needs != kNone ? has(half, {split.variable, mention.needs})
                                                 : mention.sets != kNone ||
                                                       share_a_value(half, target, split.variable);
      if (leaves) add_arc(half, op, target);
    }
  }
}

// Only a loop of the whole state that changes the variable can lead from one half to the other.
void CartesianGraph::connect_halves(const Split& split) {
  const auto [variable, halves] = split;
  deadline_.tick(task_.changers[variable].size());
  for (const auto [op, needs, sets] : task_.changers[variable]) {
    const bool leads_to_second = has(halves[1], {variable, sets});
    if (!leads_to_second && !has(halves[0], {variable, sets})) continue;
    const AbstractId source = halves[!leads_to_second], target = halves[leads_to_second];
    if (needs != kNone && !has(source, {variable, needs})) continue;
    deadline_.tick(4);
    if (has_all_but(source, task_.preconditions[op], variable) &&
        has_all_but(source, task_.effects[op], variable)) {
      add_arc(source, op, target);
    }
  }
}

bool CartesianGraph::has_all_but(AbstractId state, Span<FiniteFact> facts,
                                 FiniteId variable) const {
  return std::all_of(facts.begin(), facts.end(), [&](const FiniteFact& fact) {
    return fact.variable == variable || has(state, fact);
  });
}

bool CartesianGraph::share_a_value(AbstractId a, AbstractId b, FiniteId variable) const {
  const std::uint32_t first = first_bits_[variable], last = first_bits_[variable + 1] - 1;
  for (std::uint32_t word = first / 64; word <= last / 64; ++word) {
    Word common = set_of(a)[word] & set_of(b)[word];
    if (word == first / 64) common &= ~Word{0} << first % 64;
    if (word == last / 64) common &= ~Word{0} >> (63 - last % 64);
    if (common != 0) return true;
  }
  return false;
}

SharedAbstraction CartesianGraph::finish() && {
  const auto abstraction = std::make_shared<Abstraction>(deadline_);
  Buffer<std::uint32_t, SasOperatorId> label_of(deadline_, task_.operator_count(), kNone);
  std::vector<Abstraction::Arc> row;
  for (const AbstractId state : Ids<AbstractId>(size())) {
    deadline_.tick(16 + 2 * incoming(state).size());
    row.clear();
    for (const Arc& arc : incoming(state)) {
      if (label_of[arc.op] == kNone) {
        label_of[arc.op] = abstraction->labels.size();
        abstraction->labels.push_back({&arc.op, 1});
      }
      row.push_back({arc.state, label_of[arc.op]});
    }
    abstraction->arcs.push_back(row);
    if (is_goal(state)) abstraction->goals.push_back(state);
  }
  abstraction->may_loop.assign(abstraction->labels.size(), true);
  abstraction->function = std::move(tree_);
  return abstraction;
}

}  // namespace sofai
