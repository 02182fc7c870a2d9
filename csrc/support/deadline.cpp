#include "support/deadline.h"

namespace sofai {

void Deadline::check() {
  earlier_ticks_ = ticks();
  credit_ = kTicksPerCheck;
  check_without_work();
}

void Deadline::check_without_work() {
  if (on_check_) return on_check_(earlier_ticks_);
  const double time = now();
  if (time >= end_) throw OutOfTime();
  if (next_poll_ == 0) next_poll_ = time + kPollSeconds;
  if (poll_ && time >= next_poll_) {
    next_poll_ = time + kPollSeconds;
    poll_();
  }
}

Deadline Deadline::portion_of_work(double work) {
  return work_clock([this, work, counted = std::int64_t{0}](std::int64_t ticks) mutable {
    tick(ticks - std::exchange(counted, ticks));
    if (ticks > work) throw OutOfTime();
  });
}

}  // namespace sofai
