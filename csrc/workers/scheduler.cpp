#include "workers/scheduler.h"

#include <algorithm>
#include <cmath>

namespace sofai {
namespace {

// A turn lasts this part of the job's work so far, from about 0.1 ms to about 5 ms. Short turns
// serve easy tasks, and long ones leave the cache to one job.
constexpr double kTurnPart = 0.02, kShortestTurn = 40'000, kLongestTurn = 2'000'000;
// Jobs run ahead of the first by at most this much, and this part of its position.
constexpr double kLeastLead = 300'000, kLeadPart = 0.1;
// Further threads start after this much work, which is about 10 ms.
constexpr double kWorkBeforeThreads = 4'000'000;
// The job that has lately saved most for its work gets this many shares more.
constexpr double kBonus = 4;
// A job's record fades over this part of all the work without order.
constexpr double kMemory = 0.05;
// The caller's thread looks for Ctrl-C this often.
constexpr double kSliceSeconds = 0.015;

}  // namespace

Job::Job(WorkScheduler& scheduler, std::size_t rank, double share, double position, Body body)
    : deadline(Deadline::work_clock([this](std::int64_t ticks) { on_check(ticks); })),
      share(share),
      memory(MemoryBudget::kUnlimited, scheduler.memory_),
      scheduler_(scheduler),
      rank_(rank),
      position_(position),
      fiber_(std::make_unique<Fiber>([this, body = std::move(body)] { body(*this); })),
      running_fiber_(fiber_.get()) {
  assert(share > 0);
}

// Only the first kind of pause moves the job on. The others leave it in the middle of its turn.
void Job::on_check(std::int64_t ticks) {
  const double turn = std::clamp(kTurnPart * turn_start_, kShortestTurn, kLongestTurn);
  if (!keeps_turn && ticks - turn_start_ >= turn) {
    is_turn_over_ = true;
    pause();
  } else if (scheduler_.is_interrupted_ || has_ended() || Deadline::now() >= pause_time_) {
    pause();
  }
}

std::unique_lock<std::mutex> Job::wait_for_order() {
  while (true) {
    std::unique_lock lock(scheduler_.mutex_);
    if (!has_ended()) {
      const bool is_first = !scheduler_.keeps_order_ || scheduler_.first_job() == this;
      status_ = is_first ? kReady : kWaiting;
      if (is_first && !scheduler_.is_interrupted_) {
        scheduler_.acting_position_ = position_;
        return lock;
      }
    }
    lock.unlock();
    pause();
  }
}

void Job::sleep_until(const std::function<bool()>& is_ready) {
  const auto falls_asleep = [&] {
    if (is_ready()) return false;
    status_ = kAsleep;
    is_ready_ = &is_ready;
    return true;
  };
  if (in_order(falls_asleep)) pause();
}

WorkScheduler::WorkScheduler(std::size_t threads, std::shared_ptr<MemoryBudget> memory)
    : threads_(threads), memory_(std::move(memory)) {
  assert(threads > 0);
}

Job& WorkScheduler::start(double share, double position, Job::Body body) {
  return *jobs_.emplace_back(new Job(*this, jobs_.size(), share, position, std::move(body)));
}

void WorkScheduler::dismiss(Job& job) { job.status_ = Job::kEnded; }

void WorkScheduler::wake_if_ready() {
  const double position = now();
  for (const std::shared_ptr<Job>& job : jobs_) {
    if (job->status_ != Job::kAsleep || !(*job->is_ready_)()) continue;
    job->status_ = Job::kReady;
    job->position_ = std::max(job->position_, position);
  }
}

double WorkScheduler::now() const {
  const Job* first = is_in_run_ ? nullptr : first_job();
  return first ? first->position_ : acting_position_;
}

double WorkScheduler::horizon(double position) {
  return position + kLeastLead + kLeadPart * std::max(position, 0.0);
}

void WorkScheduler::run(Deadline& deadline) {
  const double end = Deadline::now() + deadline.left();
  std::vector<std::thread> helpers;
  std::exception_ptr poll_error;
  is_interrupted_ = false;
  is_in_run_ = true;
  try {
    while (!is_interrupted_) {
      deadline.check();
      take_turns(std::min(end, Deadline::now() + kSliceSeconds), &helpers, end);
    }
  } catch (const OutOfTime&) {
  } catch (...) {
    poll_error = std::current_exception();
  }
  {
    const std::lock_guard lock(mutex_);
    interrupt();
  }
  has_changed_.notify_all();
  for (std::thread& helper : helpers) helper.join();
  is_in_run_ = false;
  if (poll_error) std::rethrow_exception(poll_error);
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

// Every thread runs this. Only the caller's has `helpers`, and starts them.
void WorkScheduler::take_turns(double until, std::vector<std::thread>* helpers, double end) {
  std::unique_lock lock(mutex_);
  for (double time; !is_interrupted_ && (time = Deadline::now()) < until;) {
    Job* const job = next_job();
    if (!job) {
      if (running_jobs_ == 0) break;
      has_changed_.wait_for(lock, std::chrono::duration<double>(std::min(until - time, 1.0)));
      continue;
    }
    job->is_running_ = true;
    job->pause_time_ = until;
    ++running_jobs_;
    if (helpers) start_helper(*helpers, end);

    lock.unlock();
    std::exception_ptr error;
    try {
      job->running_fiber_->resume();
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();

    job->is_running_ = false;
    --running_jobs_;
    if (job->running_fiber_->has_ended() || error) dismiss(*job);
    if (std::exchange(job->is_turn_over_, false)) end_turn(*job);
    if (error) {
      error_ = error;
      interrupt();
    }
    has_changed_.notify_all();
    unwind_ended_jobs(lock);
  }
  if (running_jobs_ == 0 && !first_job()) interrupt();
  has_changed_.notify_all();
}

// One more, if there is work for it.
void WorkScheduler::start_helper(std::vector<std::thread>& helpers, double end) {
  if (work_ < kWorkBeforeThreads || helpers.size() + 1 >= threads_) return;
  if (helpers.size() >= running_jobs_ || !next_job()) return;
  try {
    helpers.emplace_back([this, end] { take_turns(end, nullptr, end); });
  } catch (const std::exception&) {
    threads_ = helpers.size() + 1;  // the system allows no more
  }
}

Job* WorkScheduler::first_job() const {
  Job* first = nullptr;
  for (const std::shared_ptr<Job>& job : jobs_) {
    if (job->is_awake() && (!first || job->goes_before(*first))) first = job.get();
  }
  return first;
}

// The first among those that can run now.
Job* WorkScheduler::next_job() const {
  const Job* const first = first_job();
  Job* next = nullptr;
  for (const std::shared_ptr<Job>& job : jobs_) {
    if (!job->is_awake() || job->is_running_) continue;
    if (keeps_order_ && job->status_ == Job::kWaiting && job.get() != first) continue;
    if (!next || job->goes_before(*next)) next = job.get();
  }
  const bool is_too_far = next && keeps_order_ && next->position_ > horizon(first->position_);
  return is_too_far ? nullptr : next;
}

void WorkScheduler::end_turn(Job& job) {
  const std::int64_t ticks = job.deadline.ticks();
  const double work = ticks - std::exchange(job.turn_start_, ticks);
  work_ += work;
  if (keeps_order_) {
    work_in_order_ = work_;
  } else {
    const double fading = std::exp(-work / (kMemory * (work_ - work_in_order_)));
    job.recent_work_ = fading * job.recent_work_ + work;
    job.recent_saving_ *= fading;
  }
  job.position_ += work / share_of(job);
}

double WorkScheduler::share_of(const Job& job) const {
  if (keeps_order_) return job.share * job.boost;
  const auto rate_of = [](const Job& each) { return each.recent_saving_ / each.recent_work_; };
  double best_rate = 0;
  for (const std::shared_ptr<Job>& other : jobs_) {
    if (other->is_awake()) best_rate = std::max(best_rate, rate_of(*other));
  }
  return job.share * job.boost +
         (best_rate > 0 ? kBonus * std::min(rate_of(job) / best_rate, 1.0) : 0);
}

void WorkScheduler::unwind_ended_jobs(std::unique_lock<std::mutex>& lock) {
  struct Remains {
    std::shared_ptr<Job> job;  // whose memory the fiber gives back
    std::unique_ptr<Fiber> fiber;
  };
  for (std::size_t index = 0; index < jobs_.size(); ++index) {
    Job& job = *jobs_[index];
    if (!job.has_ended() || job.is_running_ || !job.fiber_) continue;
    Remains remains{jobs_[index], std::move(job.fiber_)};
    lock.unlock();
    free_without_waiting(std::move(remains), job.memory.used());
    lock.lock();
  }
}

}  // namespace sofai
