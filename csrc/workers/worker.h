// The one interface between the engine and what it runs. A worker's body is a plain function that
// takes a Worker, and loops for as long as it has anything to try. The scheduler pauses it wherever
// it ticks its deadline.
#pragma once

#include "search/search.h"
#include "search/timed_context.h"
#include "timed/structure.h"
#include "workers/pool.h"
#include "workers/scheduler.h"

namespace sofai {

class Model;

// What a worker has shown of the sequential task, or of the temporal one.
enum class Proof {
  kNothing,
  kNoCheaperSolution,  // than the pool's, or none at all if the pool has none
  kNoCheapestSolution,
  kNoPlan,  // also of a temporal task
};

// What all workers share. Those of its members that change are used only in order.
struct Blackboard {
  const std::shared_ptr<TaskModel> model;
  // If the model's task is the planning form of a temporal one, that one.
  const Task* const temporal;
  const std::uint64_t seed;
  // The engine looks at the rest again. Workers call it after each change.
  const std::function<void()> on_change;

  Pool pool{temporal != nullptr};
  Proof proof = Proof::kNothing;
  bool is_grounded = false;
  // A complete search has found no timed plan. That is no proof, since it keeps steps apart.
  bool is_exhausted = false;
  std::shared_ptr<const TimedModel> timed_model = {};  // once it is made, and never again

  // From the caller, or from a search in the lifted task.
  std::shared_ptr<const Plan> given_plan = {}, prefix = {};
  std::shared_ptr<const Model> policy = {};

  // Turns with a higher position than this use the mutexes. It is set once, after them.
  const Mutexes* mutexes = nullptr;
  std::atomic<double> mutexes_from{Deadline::kNever};
};

// What the engine knows of one worker. It reads this only between two runs.
struct WorkerRecord {
  std::string_view name;
  // About how much work all workers have done, as it would be on one thread. Only in order.
  std::function<double()> work_so_far;
  std::size_t expansions = 0;
  std::uint32_t fewest_open_goals = kNone;
};

class Worker {
 public:
  using Body = std::function<void(Worker&)>;
  using Polish = std::function<Path(const Path& plan)>;

  Worker(Job& job, Blackboard& board, WorkerRecord& record);

  // Both need a grounded task, and the second a temporal one.
  Scratch& scratch();
  TimedContext& timed();
  // For a worker that starts with `Start::kTimedTask`.
  const TimedModel& timed_model();
  // For random numbers. It is `salt` unless the user has given a seed.
  std::uint64_t seed(std::uint64_t salt) const;

  // Takes steps until the search has an outcome, or has had about `work` ticks.
  Search::Outcome run(Search& search, double work = Deadline::kNever);
  // Whether `scratch` prunes with the mutexes, which it does as soon as it may.
  bool catch_up_on_mutexes();

  // The pool's best so far, or null.
  std::shared_ptr<const Solution> solution();
  std::shared_ptr<const Schedule> schedule();
  std::shared_ptr<const Schedule> schedule_with_path();
  // Sleeps until the pool has a later solution than `version`.
  std::shared_ptr<const Solution> wait_for_solution(std::uint32_t version);
  // Sleeps until it has a schedule with a path.
  void wait_for_schedule();

  // Checks a path, and hands it to the pool if it is a plan. True if it is the best solution now.
  bool offer(Path path);
  // The same for a plan that was made from nothing. Its needless steps are dropped first, after
  // any polish of the worker's own.
  void offer_polished(const Path& path, const Polish& own_polish = {});
  // Hands over a plan of the lifted task. False if it cannot be scheduled.
  bool offer_lifted(Plan plan);
  // Hands over a timed plan with nominal times (see Spacing). Returns its cost if it is valid.
  std::optional<double> offer_timed(TimedPlan plan);
  // Whether enough work has passed since the last timed plan for another to be worth its check.
  bool is_offer_due() const { return deadline.ticks() >= next_offer_; }
  void raise_lower_bound(double bound);
  void prove(Proof proof);

  // Reads the blackboard, or changes it and tells the engine.
  template <class Action>
  auto read(const Action& action) {
    return job.in_order([&] { return action(std::as_const(board_)); });
  }
  template <class Action>
  void change(const Action& action) {
    job.in_order([&] {
      action(board_);
      board_.on_change();
    });
    deadline.check_without_work();  // the engine may want to return at once
  }

  Job& job;
  Deadline& deadline;
  TaskModel& model;
  const Task* const temporal;
  WorkerRecord& record;

 private:
  bool add_to_pool(Path path, bool tells_engine);

  Blackboard& board_;
  std::optional<Scratch> scratch_;
  std::optional<TimedContext> timed_;
  std::optional<ScheduleMaker> schedules_;
  std::int64_t next_offer_ = 0;
};

}  // namespace sofai
