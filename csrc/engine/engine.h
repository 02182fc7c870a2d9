// The embedded planner: the workers of one table, under one scheduler, around one pool. It finds a
// first plan and then cheaper ones, or only an optimal one, and can be paused anywhere without
// losing work.
#pragma once

#include <deque>
#include <map>

#include "engine/table.h"

namespace sofai {

struct EngineOptions {
  bool is_optimal = false;  // it reports only a plan that it has proved optimal
  // If the model's task is the planning form of a temporal one, that one. It must outlive the runs.
  // Only plans that are valid there are then reported.
  const Task* temporal = nullptr;
  std::size_t threads = 1;
  std::uint64_t seed = 0;
  // By worker: what its shares in the table are multiplied by. With 0 it is left out.
  std::map<std::string, double, std::less<>> share_factors = {};
};

class Engine {
 public:
  enum Status {
    kSearching,
    kOptimal,     // no plan is cheaper than the best that was found or given
    kUnsolvable,  // proved
    kUnbounded,   // every plan has a cheaper one, so an optimal engine has none to report
    kOutOfMemory,
    kNothingLeft,  // to try, which proves nothing
  };

  // Throws std::invalid_argument if the options name a worker that the table lacks.
  static std::shared_ptr<Engine> on(std::shared_ptr<TaskModel> model, EngineOptions options = {});

  // Works until it has a better plan or a final status. It returns sooner when the deadline passes,
  // and lets through what the deadline's poll throws.
  void run(Deadline& deadline);

  // Whether the first plan has been found, and its needless steps are still being dropped. The next
  // run ends when that is done.
  bool is_polishing() const {
    return !options_.is_optimal && !has_answer_ && board_.pool.has_answer();
  }

  // Gives it an applicable plan to try to complete, in place of any before.
  void suggest(Plan prefix);
  // Gives it a valid plan to improve on.
  void offer(Plan plan);
  // Lets a model that takes the task guide one of the searches for a first plan.
  void guide(std::shared_ptr<const Model> policy);

  // A better plan than any before it, once. While it is polishing, that is the rough one.
  std::optional<Pool::News> take_plan();
  Status status() const { return status_; }
  bool is_grounded() const { return board_.is_grounded; }
  double lower_bound() const {
    return board_.temporal ? board_.pool.lower_bound_of_schedules : board_.pool.lower_bound;
  }
  std::size_t expansions() const;
  // The fewest of the goal's facts that some state is known to lack.
  std::optional<std::uint32_t> open_goals() const;
  // In ticks, by the worker's name.
  std::map<std::string_view, double> work() const;

 private:
  struct Member {
    const WorkerRow& row;
    std::shared_ptr<const void> input;  // the prefix, policy or plan that it was started for
    WorkerRecord record = {};
    Job* job = nullptr;
    double first_position = 0, last_position = Deadline::kNever;
    bool has_all_memory = true, is_out_of_memory = false;
  };

  Engine(std::shared_ptr<TaskModel> model, EngineOptions options);

  bool has_plan_to_report() const;
  void update();
  void conclude_optimal();
  void start_due_workers();
  bool needs_new_start(const Member& earlier) const;
  bool is_due(const WorkerRow& row) const;
  bool is_obsolete(const WorkerRow& row) const;
  std::shared_ptr<const void> input_for(const WorkerRow& row) const;
  void start(const WorkerRow& row, double now, double delay);
  void dismiss(Member& member);
  void run_worker(Member& member, Job& job);
  double share_of(const WorkerRow& row) const;
  double work_so_far() const;
  Status final_status() const;

  const EngineOptions options_;
  const std::vector<WorkerRow>& table_;
  const std::shared_ptr<MemoryBudget> memory_;  // of all workers
  Blackboard board_;
  std::deque<Member> members_;
  std::vector<Member*> latest_;  // by row
  bool has_new_input_ = true;    // from the caller
  bool has_callers_plan_ = false;
  bool has_answer_ = false, has_reported_optimum_ = false;
  Status status_ = kSearching;
  WorkScheduler scheduler_;  // last, so that the workers are gone before what they use
};

}  // namespace sofai
