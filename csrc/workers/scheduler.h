// Shares out work among jobs, on any number of threads. It knows nothing of planning.
//
// Each job is a fiber with a work clock. Its *position* is its work divided by its share, plus its
// delay, and the job with the lowest position has the next turn. A job's positions depend on
// nothing but its own work. Further threads run the next jobs ahead of their turn.
//
// Jobs meet only in `in_order`. While the scheduler keeps order, a job waits there until all others
// have come as far as it has. Whatever they do there happens as it would on a single thread.
#pragma once

#include <condition_variable>
#include <mutex>
#include <vector>

#include "support/deadline.h"
#include "support/fiber.h"
#include "support/memory.h"

namespace sofai {

class WorkScheduler;

class Job {
 public:
  using Body = std::function<void(Job&)>;

  // The calls up to `deadline` are for the job's own body.

  // Calls `action` under the scheduler's lock. The action must not tick, and is refused no memory.
  template <class Action>
  auto in_order(const Action& action) {
    const std::unique_lock lock = wait_for_order();
    const MemoryScope scope(memory, MemoryScope::kOnlyCount);
    return action();
  }
  // Takes no more turns until `is_ready` holds. That is asked in order now, and at each
  // `wake_if_ready`.
  void sleep_until(const std::function<bool()>& is_ready);

  // Of this turn.
  double position() const { return position_; }
  // Multiplies its share, from the end of this turn on.
  double boost = 1;
  // While this is set, its turn does not end.
  bool keeps_turn = false;
  Deadline deadline;

  // The rest is for actions in order, and for the time between two runs.
  bool is_awake() const { return status_ == kReady || status_ == kWaiting; }
  bool has_ended() const { return status_ == kEnded; }
  // It has saved this much cost, which earns it more work for a while.
  void reward(double saving) { recent_saving_ += saving; }

  double share;
  MemoryBudget memory;

 private:
  friend class WorkScheduler;

  enum Status { kReady, kWaiting, kAsleep, kEnded };

  Job(WorkScheduler& scheduler, std::size_t rank, double share, double position, Body body);

  void on_check(std::int64_t ticks);
  std::unique_lock<std::mutex> wait_for_order();
  void pause() { running_fiber_->pause(); }
  bool goes_before(const Job& other) const {
    return std::pair(position_, rank_) < std::pair(other.position_, other.rank_);
  }

  WorkScheduler& scheduler_;
  const std::size_t rank_;  // among all that were started
  std::atomic<Status> status_{kReady};
  bool is_running_ = false, is_turn_over_ = false;
  double position_;
  std::int64_t turn_start_ = 0;
  double pause_time_ = 0;
  const std::function<bool()>* is_ready_ = nullptr;  // while it sleeps
  double recent_saving_ = 0, recent_work_ = 1;       // both fade as it works on
  std::unique_ptr<Fiber> fiber_;
  Fiber* running_fiber_;
};

class WorkScheduler {
 public:
  // `threads` counts the caller's. The others exist only during a run, once the work is no longer
  // small.
  WorkScheduler(std::size_t threads, std::shared_ptr<MemoryBudget> memory);

  // Gives turns until `interrupt` is called, no job is awake, or the deadline passes. Lets through
  // what a job, or the deadline's poll, throws.
  void run(Deadline& deadline);

  // The rest is for actions in order, and for the time between two runs.

  // The job lives as long as the scheduler does.
  Job& start(double share, double position, Job::Body body);
  // Its stack is unwound soon afterwards.
  void dismiss(Job& job);
  void wake_if_ready();
  bool is_idle() const { return first_job() == nullptr; }
  // The run ends as soon as each thread has come to its next check.
  void interrupt() { is_interrupted_ = true; }
  // From now on no job waits for another, and rewards count.
  void give_up_order() { keeps_order_ = false; }

  // The position of the job whose action is running, or else of the one that goes next.
  double now() const;
  // No turn with a higher position begins until each job has passed `position`. What an action
  // leaves for the turns after that is therefore seen by the same turns in every run.
  static double horizon(double position);

 private:
  friend class Job;

  void take_turns(double until, std::vector<std::thread>* helpers, double end);
  void start_helper(std::vector<std::thread>& helpers, double end);
  Job* first_job() const;
  Job* next_job() const;
  void end_turn(Job& job);
  double share_of(const Job& job) const;
  void unwind_ended_jobs(std::unique_lock<std::mutex>& lock);

  std::size_t threads_;
  const std::shared_ptr<MemoryBudget> memory_;
  std::mutex mutex_;
  std::condition_variable has_changed_;
  std::vector<std::shared_ptr<Job>> jobs_;
  std::atomic<bool> is_interrupted_{false};
  bool keeps_order_ = true;
  std::size_t running_jobs_ = 0;
  double acting_position_ = 0;
  bool is_in_run_ = false;
  double work_ = 0;           // of all finished turns
  double work_in_order_ = 0;  // of those, before it gave up order
  std::exception_ptr error_;
};

}  // namespace sofai
