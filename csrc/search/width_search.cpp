#include "search/width_search.h"

namespace sofai {
namespace {

// Orders states by novelty, then by open goals, and then first in, first out.
std::uint64_t key_of(std::uint64_t novelty, std::uint64_t open_goals, std::uint32_t arrival) {
  return novelty << 62 | open_goals << 32 | arrival;
}

}  // namespace

WidthSearch::WidthSearch(Scratch& scratch)
    : scratch_(scratch),
      deadline_(scratch.deadline),
      tree_(scratch.task, false, scratch.deadline),
      novelty_(scratch.task, scratch.deadline),
      progress_(scratch.deadline),
      unreached_(scratch.deadline),
      open_(scratch.deadline),
      random_(scratch.seed),
      goal_bits_(scratch.deadline, scratch.initial_state().bits.size(), 0),
      unreached_bits_(scratch.deadline),
      facts_(scratch.deadline),
      applicable_(scratch.deadline),
      state_(scratch.initial_state()) {
  for (const FactId goal : scratch.task.goal) set_bit(goal_bits_.begin(), goal);
}

Search::Outcome WidthSearch::step() {
  if (tree_.states.size() == 0) return visit({kNone, kNone});
  if (open_.empty()) return kExhausted;
  deadline_.tick(32);
  const Edge edge = open_.pop().edge;
  tree_.states.unpack(edge.parent, state_);
  scratch_.transitions.apply(edge.move.op(), state_);
  return visit(edge);
}

Search::Outcome WidthSearch::visit(const Edge& edge) {
  const auto [id, is_new] = tree_.insert(state_, {edge, 0});
  if (!is_new) return kSearching;
  progress_.push_back({});
  const std::uint32_t goals = open_goals(state_);
  fewest_open_goals_ = std::min(fewest_open_goals_, goals);
  if (goals == 0) {
    found_ = id;
    return kFound;
  }
  if (scratch_.is_known_dead_end(state_)) return kSearching;
  if (const std::optional<Progress> progress = progress_after(edge.parent)) {
    progress_[id] = *progress;
    expand(id);
  }
  return kSearching;
}

// Nothing for a dead end.
std::optional<WidthSearch::Progress> WidthSearch::progress_after(StateId parent) {
  const std::uint32_t goals = open_goals(state_);
  std::uint32_t reached = 0;
  facts_.clear();
  if (parent == kNone || goals < progress_[parent].open_goals) {
    RelaxedPlanner& planner = scratch_.planner(Weighting::kSteps);
    if (!planner.plan(state_, scratch_.task.goal)) return std::nullopt;
    deadline_.tick(2 * planner.needed_nodes().size());
    for (const NodeId node : planner.needed_nodes()) {
      const FactId fact = scratch_.task.fact_of(node);
      if (fact != kNone && !state_.has(fact)) facts_.push_back(fact);
    }
  } else {
    const Span<FactId> before = unreached_[progress_[parent].unreached];
    reached = progress_[parent].reached + state_.count(before);
    if (reached == progress_[parent].reached) {
      return Progress{goals, reached, progress_[parent].unreached};
    }
    deadline_.tick(2 * before.size());
    for (const FactId fact : before) {
      if (!state_.has(fact)) facts_.push_back(fact);
    }
  }
  unreached_.push_back(facts_);
  return Progress{goals, reached, unreached_.size() - 1};
}

void WidthSearch::expand(StateId id) {
  ++scratch_.expansions;
  const Progress progress = progress_[id];
  const std::size_t words = state_.bits.size();
  unreached_bits_.assign(words, 0);
  deadline_.tick(unreached_[progress.unreached].size());
  for (const FactId fact : unreached_[progress.unreached]) set_bit(unreached_bits_.begin(), fact);
  scratch_.transitions.applicable(state_, applicable_);
  if (scratch_.seed != 0) random_.shuffle(applicable_.begin(), applicable_.end());
  for (const OperatorId op : applicable_) {
    deadline_.tick(16 + words);
    successor_ = state_;
    if (!scratch_.transitions.apply(op, successor_)) continue;
    std::uint64_t goals = progress.open_goals;
    std::uint64_t reached = progress.reached;
    for (std::size_t word = 0; word < words; ++word) {
      const Word changed = successor_.bits[word] ^ state_.bits[word];
      if (changed == 0) continue;
      goals += count_bits(changed & state_.bits[word] & goal_bits_[word]);
      goals -= count_bits(changed & successor_.bits[word] & goal_bits_[word]);
      reached += count_bits(changed & unreached_bits_[word]);
    }
    if (goals < progress.open_goals) reached = 0;
    const std::uint64_t partition = goals << 32 | reached;
    const std::uint32_t novelty = novelty_.measure(partition, state_, successor_);
    // A goal state goes before all others.
    const std::uint32_t rank = goals == 0 ? 0 : std::max(novelty, 1u);
    open_.push({key_of(rank, goals, pushes_++), {id, op}});
  }
}

std::uint32_t WidthSearch::open_goals(const GroundState& state) const {
  std::uint32_t count = 0;
  for (std::size_t word = 0; word < state.bits.size(); ++word) {
    const Word open = goal_bits_[word] & ~state.bits[word];
    if (open != 0) count += count_bits(open);
  }
  return count;
}

}  // namespace sofai
