// How much of a resource is held at each time.
#pragma once

#include "shop/shop.h"

namespace sofai::shop {

class Profile {
 public:
  // Shares that add up to no more than this fit together.
  static constexpr double kWhole = 1 + 1e-10;

  void clear() { steps_.assign(1, {0, 0}); }

  // The first start from `start` on at which the share is free for this long. Both calls add their
  // work to `ticks`.
  Time earliest(Time start, Time length, double share, std::int64_t& ticks) const {
    const Step* const last = &steps_.back();
    if (start >= last->from) return start;
    const Step* step = last;
    while (step->from > start) --step;
    ticks += 2 + (last - step) / 2;
    const double room = kWhole - share;
    for (; step != last && step->from < start + length; ++step) {
      if (step->held > room) start = step[1].from;
    }
    return start;
  }

  void hold(Time start, Time length, double share, std::int64_t& ticks) {
    ticks += 3;
    if (start >= steps_.back().from) return append(start, length, share);
    const std::size_t end = split(start + length, steps_.size() - 1);
    const std::size_t size = steps_.size();
    const std::size_t first = split(start, end);
    const std::size_t count = end + (steps_.size() - size) - first;
    for (std::size_t index = first; index < first + count; ++index) steps_[index].held += share;
    ticks += 8 + (steps_.size() - first) / 2;
  }

 private:
  // It lasts until the next. The last one holds nothing.
  struct Step {
    Time from;
    double held;
  };

  void append(Time start, Time length, double share) {
    if (start > steps_.back().from) {
      steps_.push_back({start, share});
    } else if (steps_.size() > 1 && steps_[steps_.size() - 2].held == share) {
      steps_.pop_back();
    } else {
      steps_.back().held = share;
    }
    steps_.push_back({start + length, 0});
  }

  // The place of the step that begins at this time, which is not after `index` unless it is new.
  std::size_t split(Time time, std::size_t index) {
    while (steps_[index].from > time) --index;
    if (steps_[index].from == time) return index;
    steps_.insert(steps_.begin() + index + 1, {time, steps_[index].held});
    return index + 1;
  }

  std::vector<Step> steps_{{0, 0}};
};

// The first start from `start` on at which all of an operation's claims are free.
inline Time earliest_fit(const std::vector<Profile>& profiles, const Operation& operation,
                         Time start, std::int64_t& ticks) {
  const std::size_t count = operation.claims.size();
  for (std::size_t index = 0, fitting = 0; fitting < count;
       index = index + 1 == count ? 0 : index + 1) {
    const Claim& claim = operation.claims[index];
    const Time later =
        profiles[claim.resource].earliest(start, operation.length, claim.share, ticks);
    fitting = later == start ? fitting + 1 : 1;
    start = later;
    ticks += 2;
  }
  return start;
}

inline void hold_claims(std::vector<Profile>& profiles, const Operation& operation, Time start,
                        std::int64_t& ticks) {
  for (const Claim& claim : operation.claims)
    profiles[claim.resource].hold(start, operation.length, claim.share, ticks);
}

}  // namespace sofai::shop
