#include "policy/greedy.h"

namespace sofai {
namespace {

// The logit of a forced move. Its probability is 1 to the last bit.
constexpr double kCertain = 40;
// A move whose two logits are above this, or 95%, is taken without a new pass.
constexpr float kSure = 3;
// Among more moves, it is rare that only one leads to a new state, and each test costs a successor.
constexpr std::size_t kFewMoves = 4;
// In logits. It takes a few idle uses of an object to outweigh what the model is sure of.
constexpr float kWearPerUse = 0.3, kWearLeftByAGoal = 0.9;

}  // namespace

Greedy::Greedy(Ranker& ranker, Style style, Plan prefix)
    : Strategy(ranker, ranker.encoder.task.initial),
      style_(style),
      prefix_(std::move(prefix)),
      leaf_{ranker.encoder.task.initial} {
  shows_one_open_goal_ = style == kGoalByGoal;
}

Greedy::Greedy(Ranker& ranker, const State& root, Span<ObjectId> focus, std::size_t most_steps)
    : Strategy(ranker, root, focus), most_steps_(most_steps), leaf_{root} {}

void Greedy::run() {
  follow_prefix();
  is_over_ = enter_leaf_and_stop();
  while (!is_over_) {
    const Plan& moves = moves_from(leaf_);
    if (const std::optional<std::size_t> only = forced_move(moves)) {
      if (!take(moves, *only, kCertain)) return;
    } else if (!take_best(moves)) {
      return;
    }
  }
}

void Greedy::follow_prefix() {
  for (std::size_t step = tree_[leaf_.node].depth; step < prefix_.size(); ++step) {
    tree_.enter(leaf_);
    if (!tree_.extend(leaf_, prefix_, step, /*logit=*/0, next_)) break;
    std::swap(leaf_, next_);
  }
  prefix_.truncate(0);
}

// False if every move leads to a state seen before.
bool Greedy::take_best(const Plan& moves) {
  const std::vector<RankedMove>& ranking = ranker_.rank(moves, wear_);
  // Looking for a dead end replaces the advice, and with it the hints.
  std::vector<Plan> routes;
  for (std::size_t rank = 0; rank < ranking.size() && encoder_.is_advised(); ++rank) {
    const Hint* hint = ranking[rank].hint;
    routes.push_back(hint ? hint->route : Plan());
  }
  if (style_ == kCautious) {
    const RankedMove* first = last_chance(moves, ranking);
    if (first && take(moves, first->move, first->score.optimal)) return true;
  }
  auto choice = ranking.begin();
  while (choice != ranking.end() && !take(moves, choice->move, choice->score.optimal)) ++choice;
  if (choice == ranking.end()) return false;
  if (!routes.empty()) follow_route(routes[choice - ranking.begin()], choice->score.optimal);
  if (style_ == kCautious || encoder_.offers_jumps()) return true;

  // Moves that the model is sure will stay optimal need no new pass.
  for (++choice; !is_over_ && choice != ranking.end() && choice->score.optimal > kSure; ++choice) {
    if (choice->score.lasting > kSure && successors_.is_applicable(moves, choice->move)) {
      take(moves, choice->move, choice->score.optimal);
    }
  }
  return true;
}

void Greedy::wear_out(Span<ObjectId> objects) {
  wear_.resize(encoder_.task.object_names.size());
  if (tree_.best() == leaf_.node) {
    for (float& wear : wear_) wear *= kWearLeftByAGoal;
    return;
  }
  for (const ObjectId object : objects) wear_[object] += kWearPerUse;
}

void Greedy::follow_route(const Plan& route, double logit) {
  for (std::size_t step = 0; step < route.size() && !is_over_; ++step) {
    if (!successors_.is_applicable(route, step) || !step_to_new_state(route, step, logit)) return;
  }
}

// False if the move leads to a state seen before, or to a known dead end.
bool Greedy::take(const Plan& moves, std::size_t index, double logit) {
  if (encoder_.is_advised() && ranker_.has_dead_ends) {
    successors_.apply(moves, index, scratch_);
    if (tree_.has_seen(scratch_) || encoder_.is_dead_end(scratch_)) return false;
  }
  return step_to_new_state(moves, index, logit);
}

bool Greedy::step_to_new_state(const Plan& moves, std::size_t index, double logit) {
  if (!tree_.extend(leaf_, moves, index, logit, next_)) return false;
  std::swap(leaf_, next_);
  is_over_ = enter_leaf_and_stop();
  if (style_ == kRestless) wear_out(moves.arguments(index));
  return true;
}

bool Greedy::enter_leaf_and_stop() {
  return enter_and_stop(leaf_) || tree_[leaf_.node].depth >= most_steps_;
}

// The only move that leads to a new state, if there is just one.
std::optional<std::size_t> Greedy::forced_move(const Plan& moves) {
  if (moves.size() > kFewMoves || encoder_.offers_jumps()) return std::nullopt;
  std::optional<std::size_t> only;
  for (std::size_t index = 0; index < moves.size(); ++index) {
    successors_.apply(moves, index, scratch_);
    if (tree_.has_seen(scratch_)) continue;
    if (only) return std::nullopt;
    only = index;
  }
  return only;
}

// A move to a new state that the best move rules out, and that harms neither it nor a goal.
const RankedMove* Greedy::last_chance(const Plan& moves, const std::vector<RankedMove>& ranking) {
  if (ranking.size() < 2) return nullptr;
  const std::size_t goals = successors_.satisfied_goals();
  const auto enter_after = [&](const RankedMove& ranked) {
    successors_.apply(moves, ranked.move, scratch_);
    successors_.enter(scratch_);
  };

  std::vector<const RankedMove*> ruled_out;
  enter_after(ranking[0]);
  for (std::size_t rank = 1; rank < ranking.size(); ++rank) {
    if (!successors_.is_applicable(moves, ranking[rank].move)) ruled_out.push_back(&ranking[rank]);
  }
  successors_.enter(leaf_.state);

  for (const RankedMove* candidate : ruled_out) {
    enter_after(*candidate);
    const bool is_harmless = successors_.is_applicable(moves, ranking[0].move) &&
                             !tree_.has_seen(scratch_) && successors_.satisfied_goals() >= goals;
    successors_.enter(leaf_.state);
    if (is_harmless) return candidate;
  }
  return nullptr;
}

}  // namespace sofai
