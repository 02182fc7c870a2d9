#include "workers/preparation.h"

#include "pddl/clashing_literals.h"
#include "relaxation/optimistic.h"
#include "relaxation/reachability.h"

namespace sofai {

void ground_task(Worker& worker) {
  if (!worker.model.ground(worker.deadline)) return worker.prove(Proof::kNoCheaperSolution);
  worker.change([](Blackboard& board) { board.is_grounded = true; });
}

void ground_timed_task(Worker& worker) {
  std::unique_ptr<const TimedTask> task = ground_timed(*worker.temporal, worker.deadline);
  if (!task) return;
  const auto model = std::make_shared<const TimedModel>(std::move(task), worker.deadline);
  worker.change([&](Blackboard& board) { board.timed_model = model; });
}

void find_mutexes(Worker& worker) {
  const Mutexes& mutexes = worker.model.mutexes(worker.deadline);
  worker.change([&](Blackboard& board) {
    board.mutexes = &mutexes;
    board.mutexes_from = WorkScheduler::horizon(worker.job.position());
  });
}

void test_reachability(Worker& worker) {
  Deadline& deadline = worker.deadline;
  const auto is_hopeless = [&](const Task& task, const Grounding& grounding) {
    return !Reachability(task, grounding, deadline).unreachable_goals().empty();
  };
  bool has_no_plan;
  if (worker.temporal) {
    const Task optimistic = optimistic_task(*worker.temporal, deadline);
    has_no_plan = first_clash(*worker.temporal, 0, deadline) ||
                  is_hopeless(optimistic, Grounding(optimistic, deadline));
  } else {
    has_no_plan = is_hopeless(worker.model.task, *worker.model.grounding(deadline));
  }
  if (has_no_plan) worker.prove(Proof::kNoPlan);
}

// It keeps its turn meanwhile, so that no search reports a worse plan first.
void adopt_given_plan(Worker& worker) {
  const auto given = [](const Blackboard& board) { return board.given_plan; };
  const std::shared_ptr<const Plan> plan = worker.read(given);
  worker.job.keeps_turn = true;
  Scratch& scratch = worker.scratch();
  GroundState state = scratch.initial_state();
  Path path;
  scratch.transitions.follow(*plan, state, path);
  const std::optional<double> cost = scratch.cost_of_plan(path);
  if (!cost) return;
  // It is news only if some of its steps were idle, and have been left out.
  worker.change(
      [&](Blackboard& board) { board.pool.note_known(scratch.task, *cost, plan->size()); });
  worker.offer(std::move(path));
}

}  // namespace sofai
