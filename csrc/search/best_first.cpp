#include "search/best_first.h"

namespace sofai {
namespace {

// The turns that preferred successors get after each new best value, as in LAMA.
constexpr int kBoost = 1000;
// Keys that combine two numbers multiply the more important one by this.
constexpr double kMajor = 1 << 24;

}  // namespace

BestFirstSearch::BestFirstSearch(Scratch& scratch, const Settings& settings,
                                 const GroundState& start, Span<FactId> goal)
    : scratch_(scratch),
      weight_(settings.weight),
      shuffles_(settings.seed != 0),
      goal_(scratch.deadline),
      tree_(scratch.task, false, scratch.deadline),
      moves_(scratch.deadline),
      applicable_(scratch.deadline),
      others_(scratch.deadline),
      random_(settings.seed),
      state_(start),
      parent_state_(start) {
  Deadline& deadline = scratch.deadline;
  goal_.assign(goal);
  assert(!settings.heuristics.empty());
  for (const HeuristicFactory& make : settings.heuristics)
    heuristics_.push_back(make(scratch, goal_));
  values_.resize(heuristics_.size());
  best_values_.assign(heuristics_.size(), Heuristic::kDeadEnd);
  const auto add_queue = [&](std::size_t heuristic, Queue::Key key, Queue::Moves moves) {
    queues_.push_back({std::make_unique<LowestFirst>(deadline), heuristic, key, moves});
  };
  add_queue(0, Queue::kValue, Queue::kJumps);
  for (std::size_t heuristic = 0; heuristic < heuristics_.size(); ++heuristic) {
    add_queue(heuristic, Queue::kValue, Queue::kPreferred);
    add_queue(heuristic, Queue::kValue, Queue::kAll);
  }
  if (settings.seeks_novelty) {
    novelty_.emplace(scratch.task, deadline);
    add_queue(heuristics_.size() - 1, Queue::kNoveltyThenValue, Queue::kAll);
    add_queue(heuristics_.size() - 1, Queue::kNoveltyThenValue, Queue::kPreferred);
  }
  if (settings.explores) {
    auto list = std::make_unique<RandomType>(deadline, settings.seed);
    queues_.push_back({std::move(list), 0, Queue::kType, Queue::kAll});
  }
}

Search::Outcome BestFirstSearch::step() {
  if (tree_.states.size() == 0) return visit({kNone, kNone}, 0);
  const std::optional<Edge> edge = next_edge();
  if (!edge) return kExhausted;
  tree_.states.unpack(edge->parent, parent_state_);
  state_ = parent_state_;
  double cost = tree_[edge->parent].cost;
  for (const OperatorId op : tree_.operators_of(*edge)) {
    const std::optional<double> step_cost = scratch_.advance(op, state_);
    if (!step_cost) return kSearching;
    cost += *step_cost;
  }
  return is_cheaper(cost, cost_bound) ? visit(*edge, cost) : kSearching;
}

std::optional<Edge> BestFirstSearch::next_edge() {
  if (urgent_) return std::exchange(urgent_, std::nullopt);
  scratch_.deadline.tick(16);
  Queue* next = nullptr;
  for (Queue& queue : queues_) {
    if (!queue.list->empty()) {
      if (!next || queue.turns < next->turns) next = &queue;
    } else if (queue.moves == Queue::kAll) {
      return std::nullopt;  // every move has been tried
    }
  }
  assert(next);
  ++next->turns;
  const MoveRange moves = next->list->pop();
  return Edge{moves.parent, moves_[moves.next]};
}

Search::Outcome BestFirstSearch::visit(const Edge& edge, double cost) {
  const auto [id, is_new] = tree_.insert(state_, {edge, cost});
  if (!is_new) {
    if (!is_cheaper(cost, tree_[id].cost)) return kSearching;
    tree_[id] = {edge, cost};
    if (weight_ == 0) return kSearching;
  }
  const bool is_goal = state_.has_all(goal_) && (!accepts || accepts(state_));
  if (is_goal) found_ = id;
  // Going on from a goal can only pay where a step can lower the cost.
  if (is_goal && scratch_.task.numbers->is_monotone) return kFound;
  if (!scratch_.is_known_dead_end(state_) && evaluate(id, edge.parent)) {
    bool is_progress = false;
    for (std::size_t index = 0; index < values_.size(); ++index) {
      is_progress |= values_[index] < best_values_[index];
      best_values_[index] = std::min(best_values_[index], values_[index]);
    }
    if (is_progress) best_ = id;
    expand(id, is_progress);
  }
  return is_goal ? kFound : kSearching;
}

// False for a dead end.
bool BestFirstSearch::evaluate(StateId id, StateId parent) {
  for (std::size_t index = 0; index < heuristics_.size(); ++index) {
    values_[index] = heuristics_[index]->evaluate(state_, id, parent);
    if (values_[index] == Heuristic::kDeadEnd) return false;
  }
  return true;
}

void BestFirstSearch::expand(StateId id, bool is_progress) {
  ++scratch_.expansions;
  scratch_.transitions.applicable(state_, applicable_);
  scratch_.deadline.tick(32 + 3 * applicable_.size());
  if (shuffles_) random_.shuffle(applicable_.begin(), applicable_.end());
  const std::uint32_t first = moves_.size();
  others_.clear();
  for (const OperatorId op : applicable_) {
    const auto prefers = [&](const auto& heuristic) { return heuristic->prefers(op); };
    const bool is_preferred = std::any_of(heuristics_.begin(), heuristics_.end(), prefers);
    if (is_preferred) {
      moves_.push_back(op);
    } else {
      others_.push_back(op);
    }
  }
  const std::uint32_t first_other = moves_.size();
  moves_.append(others_);
  const std::uint32_t first_jump = moves_.size();
  add_jumps(id);
  const MoveRange ranges[] = {
      {id, first, first_jump}, {id, first, first_other}, {id, first_jump, moves_.size()}};

  std::uint32_t novelty = 0;
  if (novelty_) novelty = novelty_->measure(values_.back(), parent_state_, state_);
  for (Queue& queue : queues_) {
    const MoveRange& moves = ranges[queue.moves];
    if (moves.next < moves.end) queue.list->push(key_for(queue, id, novelty), moves);
    if (is_progress && queue.moves != Queue::kAll) queue.turns -= kBoost;
  }
  if (is_progress && first_jump < moves_.size()) urgent_ = Edge{id, moves_[first_jump]};
}

void BestFirstSearch::add_jumps(StateId id) {
  const std::uint32_t first = tree_.jumps.size();
  if (guide) {
    for (const Path& jump : guide(tree_.path_to(id), state_)) {
      if (!jump.empty()) tree_.jumps.push_back(jump);
    }
  }
  for (const std::unique_ptr<Heuristic>& heuristic : heuristics_) {
    heuristic->add_jumps(state_, tree_.jumps);
  }
  for (std::uint32_t jump = first; jump < tree_.jumps.size(); ++jump) {
    moves_.push_back(Move::jump(jump));
  }
}

double BestFirstSearch::key_for(const Queue& queue, StateId id, std::uint32_t novelty) {
  const double value = values_[queue.heuristic];
  if (queue.key == Queue::kNoveltyThenValue) return novelty * kMajor + value;
  if (queue.key == Queue::kType || weight_ == 0) return value;
  return tree_[id].cost + weight_ * value;
}

}  // namespace sofai
