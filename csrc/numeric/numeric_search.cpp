#include "numeric/numeric_search.h"

namespace sofai {
namespace {

// A step is first repeated up to this often, and a longer loop this often. Each further move may
// have twice as many rounds as the one before, unless that one led further from the goal.
constexpr std::uint32_t kFirstRoundsOfStep = 8, kFirstRoundsOfLoop = 2;
// From one state, this many loops are tried, among this many moves that led to it.
constexpr int kMostLoops = 3, kMostMovesInLoop = 32;

}  // namespace

NumericSearch::NumericSearch(Scratch& scratch, Settings settings)
    : scratch_(scratch),
      deadline_(scratch.deadline),
      settings_(std::move(settings)),
      heuristic_(settings_.heuristic(scratch, scratch.task.goal)),
      facts_(scratch.task, deadline_),
      novelty_(scratch.relaxation, settings_.partition == Partition::kByFacts, deadline_),
      repeater_(scratch),
      tree_(scratch.task, false, deadline_),
      visits_(deadline_),
      loops_(deadline_),
      rounds_(deadline_),
      candidates_(deadline_),
      greedy_list_(deadline_),
      random_list_(deadline_),
      random_(settings_.seed),
      applicable_(deadline_),
      state_(scratch.initial_state()),
      start_of_work_(scratch.work()),
      last_progress_(start_of_work_) {}

Search::Outcome NumericSearch::step() {
  if (tree_.states.size() == 0) return visit({{kNone, kNone}, NumericNovelty::kNotNovel, 0}, 0);
  const double patience = settings_.patience + 2 * (last_progress_ - start_of_work_);
  if (scratch_.work() - last_progress_ > patience) return kGaveUp;
  is_greedy_turn_ = !is_greedy_turn_;
  Heap<Entry>& list = is_greedy_turn_ ? greedy_list_ : random_list_;
  if (list.empty()) return kExhausted;  // each list gets every move
  deadline_.tick(96);
  const Candidate candidate = candidates_[list.pop().candidate];
  tree_.states.unpack(candidate.edge.parent, state_);
  double cost = tree_[candidate.edge.parent].cost;
  for (const OperatorId op : tree_.operators_of(candidate.edge)) {
    const std::optional<double> step_cost = scratch_.advance(op, state_);
    if (!step_cost) return kSearching;
    cost += *step_cost;
  }
  return visit(candidate, cost);
}

Search::Outcome NumericSearch::visit(const Candidate& candidate, double cost) {
  const auto [id, is_new] = tree_.insert(state_, {candidate.edge, cost});
  if (!is_new) return kSearching;
  visits_.push_back({
      facts_.hash(state_),
      steps_after(candidate.edge),
      candidate.estimate,
  });
  if (state_.has_all(scratch_.task.goal)) {
    found_ = id;
    return kFound;
  }
  if (scratch_.is_known_dead_end(state_)) return kSearching;
  ++scratch_.expansions;
  novelty_.set_parent(partition_of(state_, candidate.estimate), state_);
  if (candidate.novelty != NumericNovelty::kNotNovel) {
    repeat_last_move(id);
    repeat_loops(id);
  }
  add_single_steps(id);
  return kSearching;
}

void NumericSearch::add_single_steps(StateId id) {
  scratch_.transitions.applicable(state_, applicable_);
  if (settings_.seed != 0) random_.shuffle(applicable_.begin(), applicable_.end());
  for (const OperatorId op : applicable_) {
    deadline_.tick(ticks_to_copy(state_));
    successor_ = state_;
    const std::optional<double> step_cost = scratch_.advance(op, successor_);
    if (!step_cost) continue;
    const double cost = tree_[id].cost + *step_cost;
    std::optional<Candidate> candidate = evaluate_successor(cost);
    if (!candidate) continue;
    candidate->edge = {id, op};
    push(*candidate, cost);
  }
}

void NumericSearch::repeat_last_move(StateId id) {
  const Move move = tree_[id].edge.move;
  if (!move.is_jump()) {
    loop_ = {{move.op(), 1, false}};
    add_repetition(id, kFirstRoundsOfStep);
    return;
  }
  const Span<Run> loop = loops_[move.jump_number()];
  loop_.assign(loop.begin(), loop.end());
  const bool is_further = visits_[id].estimate > visits_[tree_[id].edge.parent].estimate;
  const std::uint32_t rounds = rounds_[move.jump_number()];
  add_repetition(id, std::max(kFirstRoundsOfStep, is_further ? rounds : 2 * rounds));
}

// Walks back from a state, and joins the moves into runs. Each run that began with the facts that
// hold now is the start of a loop. Loops are not nested.
void NumericSearch::repeat_loops(StateId id) {
  loop_.clear();
  StateId start = id;
  int loops = 0;
  for (int moves = 0; moves < kMostMovesInLoop && loops < kMostLoops; ++moves) {
    deadline_.tick(8);
    if (start == kStartState) return;
    const Edge edge = tree_[start].edge;
    if (edge.move.is_jump() && loops_[edge.move.jump_number()].size() > 1) return;
    const OperatorId op = last_operator_to(start);
    if (loop_.empty() || loop_.front().op != op) {
      loop_.insert(loop_.begin(), {op, 0, false});
    }
    loop_.front().count += tree_.operators_of(edge).size();
    start = edge.parent;
    const bool is_start_of_run = last_operator_to(start) != op;
    if (is_start_of_run && loop_.size() > 1 && visits_[start].facts == visits_[id].facts) {
      repeat_loop(id);
      ++loops;
    }
  }
}

// A round trip is first tried with full loads: with those runs elastic that change only numbers.
void NumericSearch::repeat_loop(StateId id) {
  const GroundTask& task = scratch_.task;
  std::size_t elastic_runs = 0;
  for (Run& run : loop_) {
    const EffectId effect = task.first_effect(run.op);
    run.is_elastic = task.adds[effect].empty() && task.deletes[effect].empty();
    elastic_runs += run.is_elastic;
  }
  const bool is_round_trip = elastic_runs > 0 && elastic_runs < loop_.size();
  if (is_round_trip && add_repetition(id, kFirstRoundsOfLoop)) return;
  for (Run& run : loop_) run.is_elastic = false;
  add_repetition(id, kFirstRoundsOfLoop);
}

// False if `loop_` does not apply.
bool NumericSearch::add_repetition(StateId id, std::uint32_t most_rounds) {
  successor_ = state_;
  const Repetition repetition = repeater_.repeat(loop_, most_rounds, successor_);
  if (repetition.path.size() < 2) return false;
  const double cost = tree_[id].cost + repetition.cost;
  std::optional<Candidate> candidate = evaluate_successor(cost);
  if (!candidate) return true;
  candidate->edge = {id, tree_.add_jump(repetition.path)};
  loops_.push_back(loop_);
  rounds_.push_back(repetition.rounds);
  push(*candidate, cost);
  return true;
}

// Nothing for a state that is too dear, has been visited or is a dead end. It leaves the edge open.
std::optional<NumericSearch::Candidate> NumericSearch::evaluate_successor(double cost) {
  if (std::isfinite(settings_.cost_bound) && !is_cheaper(cost, settings_.cost_bound)) {
    return std::nullopt;
  }
  if (tree_.states.find(successor_) != kNone) return std::nullopt;
  if (successor_.has_all(scratch_.task.goal)) return Candidate{{}, 0, 0};
  const double estimate = heuristic_->evaluate(successor_, kNone, kNone);
  if (estimate == Heuristic::kDeadEnd) return std::nullopt;
  std::uint32_t novelty = novelty_.measure(partition_of(successor_, estimate), successor_);
  if (std::ceil(estimate) < best_estimate_) {
    // Far from a threshold, many steps go to one level. They must be repeated all the same.
    novelty = std::min(novelty, 2u);
    best_estimate_ = std::ceil(estimate);
    last_progress_ = scratch_.work();
  }
  return Candidate{{}, novelty, static_cast<float>(estimate)};
}

void NumericSearch::push(const Candidate& candidate, double cost) {
  deadline_.tick(16);
  const std::uint32_t number = candidates_.size();
  candidates_.push_back(candidate);
  // Where numbers have no bounds, there is no end to states of novelty 1 far from the goal. So the
  // greedy list does not put them before those of novelty 2.
  const std::uint32_t rank = candidate.novelty == 1 ? 2 : candidate.novelty;
  // Steps count in whole units, so that the latest state still goes first on a plateau.
  double key = candidate.estimate + std::floor(settings_.step_weight * steps_after(candidate.edge));
  if (settings_.cost_weight > 0) key += settings_.cost_weight * cost;
  greedy_list_.push({rank, static_cast<float>(key), number});
  random_list_.push({candidate.novelty, static_cast<float>(random_.fraction()), number});
}

std::uint64_t NumericSearch::partition_of(const GroundState& state, double estimate) const {
  deadline_.tick(4 + scratch_.task.goal.size() / 2);
  const std::uint32_t goals = state.count(scratch_.task.goal);
  if (settings_.partition == Partition::kByFacts) return scramble(facts_.hash(state), goals);
  return scramble(magnitude_of(std::ceil(estimate)) / kLevelsInCoarseStep, goals);
}

std::uint32_t NumericSearch::steps_after(const Edge& edge) const {
  if (edge.parent == kNone) return 0;
  return visits_[edge.parent].steps + tree_.operators_of(edge).size();
}

// kNone for the start.
OperatorId NumericSearch::last_operator_to(StateId id) {
  if (id == kStartState) return kNone;
  const Span<OperatorId> operators = tree_.operators_of(tree_[id].edge);
  return operators[operators.size() - 1];
}

}  // namespace sofai
