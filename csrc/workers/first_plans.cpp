#include "workers/first_plans.h"

#include "search/backward_walk.h"
#include "search/goal_agenda.h"
#include "search/goal_stack.h"
#include "search/policy_jumps.h"
#include "search/width_search.h"

namespace sofai {
namespace {

// For a search from the initial state that has no bound.
void run_to_first_plan(Worker& worker, Search& search) {
  const Search::Outcome outcome = worker.run(search);
  if (outcome == Search::kFound) worker.offer_polished(search.path());
  if (outcome == Search::kExhausted) worker.prove(Proof::kNoCheaperSolution);
}

BestFirstSearch::Settings seeded(BestFirstSearch::Settings settings, const Worker& worker) {
  settings.seed = worker.seed(0);
  return settings;
}

}  // namespace

Worker::Body greedy_search(BestFirstSearch::Settings settings) {
  return [settings](Worker& worker) {
    Scratch& scratch = worker.scratch();
    BestFirstSearch search(scratch, seeded(settings, worker), scratch.initial_state(),
                           scratch.task.goal);
    run_to_first_plan(worker, search);
  };
}

Worker::Body complete_prefix(BestFirstSearch::Settings settings) {
  return [settings](Worker& worker) {
    const auto prefix = worker.read([](const Blackboard& board) { return board.prefix; });
    Scratch& scratch = worker.scratch();
    GroundState state = scratch.initial_state();
    Path path;
    scratch.transitions.follow(*prefix, state, path);
    BestFirstSearch search(scratch, seeded(settings, worker), state, scratch.task.goal);
    if (worker.run(search) != Search::kFound) return;
    const Path rest = search.path();
    path.insert(path.end(), rest.begin(), rest.end());
    worker.offer_polished(path);
  };
}

Worker::Body follow_policy(BestFirstSearch::Settings settings) {
  return [settings](Worker& worker) {
    const auto policy = worker.read([](const Blackboard& board) { return board.policy; });
    Scratch& scratch = worker.scratch();
    PolicyJumps jumps(worker.model.task, policy, scratch.task, scratch.transitions,
                      worker.deadline);
    BestFirstSearch search(scratch, seeded(settings, worker), scratch.initial_state(),
                           scratch.task.goal);
    search.guide = [&](const Path& path, const GroundState& end) {
      return jumps.propose(path, end);
    };
    run_to_first_plan(worker, search);
  };
}

Worker::Body goal_agenda(BestFirstSearch::Settings settings) {
  return [settings](Worker& worker) {
    GoalAgenda search(worker.scratch(), seeded(settings, worker), Weighting::kSteps,
                      GoalAgenda::Order::kWholeCost);
    run_to_first_plan(worker, search);
  };
}

void goal_stack(Worker& worker) {
  GoalStack search(worker.scratch());
  run_to_first_plan(worker, search);
}

void backward_walk(Worker& worker) {
  if (!seems_reversible(worker.scratch())) return;
  BackwardWalk search(worker.scratch());
  run_to_first_plan(worker, search);
}

void width_search(Worker& worker) {
  WidthSearch search(worker.scratch());
  run_to_first_plan(worker, search);
}

}  // namespace sofai
