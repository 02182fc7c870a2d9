// When a lock is taken. A step can go into a gap between those that were planned before it, as in a
// serial generation scheme (Kolisch, 1996).
#pragma once

#include "timed/timed_task.h"
#include "validate/timed_plan.h"

namespace sofai::dispatch {

class Calendar {
 public:
  void add(Timing timing, std::uint32_t move) {
    auto place = entries_.end();
    while (place != entries_.begin() && place[-1].start > timing.start) --place;
    entries_.insert(place, {timing.start, timing.end() + kSeparation, move});
  }

  void remove(std::uint32_t move) {
    auto place = entries_.end() - 1;
    while (place->move != move) --place;
    entries_.erase(place);
  }

  // The first time from `start` on at which the lock is free for that long.
  double first_gap(double start, double duration, Deadline& deadline) const {
    constexpr double kRounding = kTimeGrid / 100;
    auto next = entries_.end();
    while (next != entries_.begin() && next[-1].free_from > start + kRounding) --next;
    deadline.tick(1 + (entries_.end() - next) / 2);
    for (; next != entries_.end() && start + duration + kSeparation > next->start + kRounding;
         ++next)
      start = next->free_from;
    return start;
  }

 private:
  struct Entry {
    double start, free_from;
    std::uint32_t move;
  };

  std::vector<Entry> entries_;  // in order of time
};

}  // namespace sofai::dispatch
