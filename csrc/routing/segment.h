// A stretch of one vehicle's steps, summed up so that two stretches join in constant time
// (Kindervater and Savelsbergh, 1997; Vidal et al., 2014).
#pragma once

#include <algorithm>
#include <array>
#include <limits>

namespace sofai::routing {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// Sums of times and of loads are off by less than this.
constexpr double kRounding = 1e-10;
// The numbers that a vehicle may have limits on, such as weight, volume and range.
constexpr std::size_t kMostLoads = 3;

struct LoadChange {
  double amount = 0;
  double least = -kInfinity, most = kInfinity;  // of the level before it
};

// Where a vehicle stands after some steps. Its loads count from their initial values.
struct Progress {
  double time = 0;
  std::array<double, kMostLoads> loads{};
};

struct Segment {
  static Segment impossible() {
    Segment segment;
    segment.cost = kInfinity;
    segment.latest = -kInfinity;
    return segment;
  }

  bool is_possible() const { return latest > -kInfinity; }
  double finish(double ready) const { return std::max(ready, earliest) + duration; }

  bool allows(const Progress& before) const {
    if (before.time > latest + kRounding) return false;
    for (std::size_t load = 0; load < kMostLoads; ++load) {
      const double level = before.loads[load];
      if (level > loads[load].most + kRounding || level < loads[load].least - kRounding)
        return false;
    }
    return true;
  }

  Progress after(Progress progress) const {
    progress.time = finish(progress.time);
    for (std::size_t load = 0; load < kMostLoads; ++load)
      progress.loads[load] += loads[load].amount;
    return progress;
  }

  // It keeps the cost and the duration even if it is not possible.
  Segment then(const Segment& next) const {
    Segment both;
    both.cost = cost + next.cost;
    both.duration = duration + next.duration;
    both.earliest = std::max(earliest, next.earliest - duration);
    both.latest = std::min(latest, next.latest - duration);
    if (earliest > both.latest + kRounding) both.latest = -kInfinity;
    for (std::size_t load = 0; load < kMostLoads; ++load) {
      const LoadChange &first = loads[load], &second = next.loads[load];
      both.loads[load] = {first.amount + second.amount,
                          std::max(first.least, second.least - first.amount),
                          std::min(first.most, second.most - first.amount)};
    }
    return both;
  }

  double cost = 0;
  double duration = 0;  // without waiting
  // A start before `earliest` finishes no sooner, and one after `latest` misses a window.
  double earliest = 0, latest = kInfinity;
  std::array<LoadChange, kMostLoads> loads;
};

}  // namespace sofai::routing
