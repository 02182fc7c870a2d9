// Every loop whose length depends on the input ticks a Deadline, so that all native work can be
// stopped within about a millisecond. A tick stands for a few nanoseconds of work.
#pragma once

#include <cassert>
#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <stdexcept>
#include <utility>

namespace sofai {

struct OutOfTime : std::runtime_error {
  OutOfTime() : std::runtime_error("out of time") {}
};

class Deadline {
 public:
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  // `poll` is called now and then, and interrupts the work by throwing.
  explicit Deadline(double seconds = kNever, std::function<void()> poll = {})
      : end_(seconds == kNever ? kNever : now() + seconds), poll_(std::move(poll)) {}

  // A work clock, with no end in time. At each check it calls `on_check` with the ticks so far,
  // which may pause the work or throw. The checks come at the same ticks in every run.
  static Deadline work_clock(std::function<void(std::int64_t ticks)> on_check) {
    Deadline clock;
    clock.on_check_ = std::move(on_check);
    return clock;
  }

  void tick(std::int64_t work = 1) {
    if ((credit_ -= work) < 0) check();
  }

  // It is rare beside `tick`, and kept out of line so that hot loops stay small.
  void check();

  // For waiting. It leaves the ticks at which later checks come as they were.
  void check_without_work();

  double left() const { return end_ - now(); }

  // The work so far. Unlike the time, it is the same in every run.
  std::int64_t ticks() const { return earlier_ticks_ + kTicksPerCheck - credit_; }

  // Ends after `seconds`, or with this one if that is sooner.
  Deadline portion(double seconds) const {
    return Deadline(seconds < left() ? seconds : left(), poll_);
  }

  // Ends after about `work` ticks, which count on this one too. This one must outlive it.
  Deadline portion_of_work(double work);

  static double now() {
    using Seconds = std::chrono::duration<double>;
    return Seconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  }

 private:
  static constexpr std::int64_t kTicksPerCheck = 2048;
  static constexpr double kPollSeconds = 0.03;

  double end_;
  double next_poll_ = 0;
  std::int64_t credit_ = kTicksPerCheck;
  std::int64_t earlier_ticks_ = 0;
  std::function<void()> poll_;
  std::function<void(std::int64_t)> on_check_;
};

}  // namespace sofai
