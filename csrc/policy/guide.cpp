#include "policy/guide.h"

#include "policy/greedy.h"

namespace sofai {

const Guide::Ranking& Guide::rank(const State& state, Span<ObjectId> focus) {
  ranker_.encoder.successors.enter(state);
  const Plan& moves = ranker_.encoder.find_moves(state, focus);
  ranking_.steps.truncate(0);
  ranking_.scores.clear();
  for (const auto [move, hint, score] : ranker_.rank(moves)) {
    ranking_.steps.add(moves, move);
    ranking_.scores.push_back(score);
  }
  return ranking_;
}

Guide::Walk Guide::roll_out(const State& state, Span<ObjectId> focus, std::size_t most_steps) {
  Greedy greedy(ranker_, state, focus, most_steps);
  const Rollout best = greedy.resume();
  if (best.out_of_time) throw OutOfTime();
  return {greedy.walk(), best.plan.size(), best.solved};
}

}  // namespace sofai
