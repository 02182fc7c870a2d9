#include "optimal/pruned_space.h"

#include <numeric>

namespace sofai {
namespace {

// What each method must prune to be worth its time: states, operators and successors.
constexpr double kLeastDeadEnds = 0.01, kLeastStubbornPruning = 0.2, kLeastSymmetric = 0.005;
// Symmetries are sought for this many ticks, and this many more for each mention of a fact.
constexpr double kLeastSymmetryWork = 1e7, kSymmetryWorkPerMention = 400;

// Where steps can lower the metric and their costs depend on it, the metric is part of the state.
std::vector<VariableId> numbers_to_store(const Numbers& numbers) {
  std::vector<VariableId> stored = numbers.state_variables;
  if (!numbers.is_monotone && !numbers.metric_weights) {
    stored.insert(stored.end(), numbers.metric_variables.begin(), numbers.metric_variables.end());
  }
  return stored;
}

}  // namespace

PrunedSpace::PrunedSpace(Scratch& scratch)
    : scratch_(scratch),
      task_(scratch.task),
      numbers_(*task_.numbers),
      deadline_(scratch.deadline),
      single_facts_(scratch.transitions.mutexes
                        ? nullptr
                        : std::make_unique<FiniteVariables>(task_, deadline_)),
      variables_(single_facts_ ? *single_facts_ : scratch.model.variables(deadline_)),
      packing_(task_, variables_, deadline_),
      stored_numbers_(numbers_to_store(numbers_)),
      words_(packing_.words() + stored_numbers_.size()),
      generator_(task_, variables_, scratch.transitions.mutexes, deadline_),
      payoffs_{Payoff(kLeastDeadEnds), Payoff(kLeastStubbornPruning), Payoff(kLeastSymmetric)},
      packed_(words_),
      state_(scratch.initial_state()),
      values_(variables_.size()),
      other_values_(variables_.size()),
      applicable_(deadline_),
      steps_(deadline_),
      successors_(deadline_) {
  const Mutexes* mutexes = scratch.transitions.mutexes;
  if (!mutexes) return;
  if (task_.is_strips()) stubborn_sets_.emplace(task_, *mutexes, deadline_);
  const double mentions = task_.preconditions.item_count() + 2.0 * task_.adds.item_count();
  symmetries_.emplace(task_, *mutexes, kLeastSymmetryWork + kSymmetryWorkPerMention * mentions,
                      deadline_);
  if (symmetries_->generator_count() == 0) symmetries_.reset();
}

NodeTable PrunedSpace::new_table() {
  NodeTable table(words_, deadline_);
  if (!pack(scratch_.initial_state(), packed_.data())) return table;
  table.expect(packed_.data(), 1);
  table.insert(0, {0, kNone, kNone});
  return table;
}

bool PrunedSpace::pack(const GroundState& state, Word* packed) {
  deadline_.tick(4 + state.bits.size() + variables_.size() / 2 + stored_numbers_.size());
  Word* numbers = packed + packing_.words();
  for (const VariableId variable : stored_numbers_) *numbers++ = bits_of(state.values[variable]);
  return packing_.pack(state, packed);
}

FiniteState PrunedSpace::values_of(const Word* packed) {
  deadline_.tick(1 + variables_.size() / 4);
  packing_.unpack(packed, other_values_.data());
  return other_values_;
}

void PrunedSpace::visit(const Word* packed) {
  deadline_.tick(40 + variables_.size());
  std::copy_n(packed, words_, packed_.begin());
  packing_.unpack(packed, values_.data());
  std::fill(state_.bits.begin(), state_.bits.end(), 0);
  for (const FiniteId variable : variables_.ids()) {
    if (values_[variable] != kNoFact) state_.add(variables_.fact({variable, values_[variable]}));
  }
  const Word* numbers = packed + packing_.words();
  for (const VariableId variable : stored_numbers_) {
    std::memcpy(&state_.values[variable], numbers++, sizeof(double));
  }
  scratch_.transitions.complete(state_);
}

bool PrunedSpace::is_dead_end() {
  if (!payoffs_.dead_ends.is_due()) return false;
  const bool is_known = scratch_.is_known_dead_end(state_);
  payoffs_.dead_ends.note(1, is_known);
  return is_known;
}

void PrunedSpace::keep_stubborn_set() {
  if (!stubborn_sets_ || !payoffs_.stubborn_sets.is_due()) return;
  const std::size_t count = applicable_.size();
  stubborn_sets_->prune(state_, applicable_);
  payoffs_.stubborn_sets.note(count, count - applicable_.size());
}

Span<PrunedSpace::Step> PrunedSpace::expand(NodeTable& table) {
  ++scratch_.expansions;
  generator_.applicable(state_, values_, applicable_);
  keep_stubborn_set();
  const std::size_t count = applicable_.size();
  const bool uses_symmetries = symmetries_ && payoffs_.symmetries.is_due();
  if (uses_symmetries) symmetries_->prune(state_, applicable_);
  std::size_t symmetric = count - applicable_.size();
  steps_.clear();
  const std::size_t words = words_ * applicable_.size();
  if (successors_.size() < words) successors_.resize(words);
  for (const OperatorId op : applicable_) {
    Word* const packed = &successors_[words_ * steps_.size()];
    const std::optional<double> cost = pack_successor(op, packed);
    if (!cost) continue;
    if (uses_symmetries) {
      if (task_.is_strips(op)) make_strips_successor(op);
      if (symmetries_->canonicalise(successor_, task_.effects_of(op))) {
        ++symmetric;
        if (!pack(successor_, packed)) continue;
      }
    }
    steps_.push_back({op, *cost});
  }
  if (uses_symmetries) payoffs_.symmetries.note(count, symmetric);
  table.expect(successors_.begin(), steps_.size());
  return steps_;
}

// Returns the step's cost, or nothing if it fails or leads to a mutex. Beyond STRIPS it also leaves
// the state in `successor_`.
std::optional<double> PrunedSpace::pack_successor(OperatorId op, Word* packed) {
  if (!task_.is_strips(op)) {
    const std::optional<double> cost = make_successor(op);
    return cost && pack(successor_, packed) ? cost : std::nullopt;
  }
  const EffectId effect = task_.first_effect(op);
  deadline_.tick(4 + words_ / 4 + task_.adds[effect].size());
  std::copy_n(packed_.begin(), words_, packed);
  for (const FactId fact : task_.deletes[effect]) packing_.remove(fact, packed);
  for (const FactId fact : task_.adds[effect]) {
    if (!packing_.add(fact, packed)) return std::nullopt;
  }
  return task_.costs[effect];
}

// Its derived facts may be out of date, since they are not packed.
void PrunedSpace::make_strips_successor(OperatorId op) {
  deadline_.tick(6 + state_.bits.size() / 4);
  successor_ = state_;
  for (const FactId fact : task_.deletes[task_.first_effect(op)]) successor_.remove(fact);
  for (const FactId fact : task_.adds[task_.first_effect(op)]) successor_.add(fact);
}

// What the metric's own variables add goes into the step's cost, unless the states keep them.
std::optional<double> PrunedSpace::make_successor(OperatorId op) {
  deadline_.tick(6 + (state_.bits.size() + state_.values.size()) / 4);
  successor_ = state_;
  if (numbers_.is_monotone) return scratch_.advance(op, successor_);
  std::optional<double> cost = scratch_.transitions.apply(op, successor_);
  if (!cost || !numbers_.metric_weights) return cost;
  for (std::size_t index = 0; index < numbers_.metric_variables.size(); ++index) {
    const VariableId variable = numbers_.metric_variables[index];
    const double change = successor_.values[variable] - numbers_.initial_values[variable];
    *cost += (*numbers_.metric_weights)[index] * change;
  }
  return cost;
}

// It repeats each step, and keeps track of the real fact that each stored one stands for.
Path PrunedSpace::path_to(StateId id, const NodeTable& table) {
  const std::vector<StateId> states = table.states_to(id);
  PointPermutation real_facts(symmetries_ ? task_.facts.size() : 0);
  std::iota(real_facts.begin(), real_facts.end(), 0);
  std::vector<Word> packed(words_);
  Path path;
  for (std::size_t index = 1; index < states.size(); ++index) {
    const OperatorId op = table.node(states[index]).op;
    path.push_back(symmetries_ ? symmetries_->image_of(op, real_facts) : op);
    if (!symmetries_) continue;
    visit(table.state(states[index - 1]));
    make_successor(op);
    pack(successor_, packed.data());
    if (std::equal(packed.begin(), packed.end(), table.state(states[index]))) continue;
    symmetries_->canonicalise(successor_, task_.effects_of(op), &real_facts);
  }
  return path;
}

}  // namespace sofai
