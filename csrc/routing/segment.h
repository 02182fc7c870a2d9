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
  static LoadChange limit(double least, double most) { return {1, 0, least, most}; }
  static LoadChange increase(double amount) { return {1, amount}; }
  static LoadChange reset(double level) { return {0, level}; }

  bool is_possible() const { return least <= most + kRounding; }
  bool allows(double level) const {
    return level <= most + kRounding && level >= least - kRounding;
  }
  double after(double level) const { return kept * level + amount; }

  LoadChange then(const LoadChange& next) const {
    LoadChange both{kept * next.kept, next.after(amount), least, most};
    if (kept != 0) {
      both.least = std::max(least, next.least - amount);
      both.most = std::min(most, next.most - amount);
    } else if (!next.allows(amount)) {
      both.least = kInfinity;
      both.most = -kInfinity;
    }
    return both;
  }

  double kept = 1;  // or 0, if the level before makes no difference to the level after
  double amount = 0;
  double least = -kInfinity, most = kInfinity;  // of the level before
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

  bool refills() const {
    return std::any_of(loads.begin(), loads.end(),
                       [](const LoadChange& load) { return load.kept == 0; });
  }

  bool allows(const Progress& before) const {
    if (before.time > latest + kRounding) return false;
    for (std::size_t load = 0; load < load_count; ++load) {
      if (!loads[load].allows(before.loads[load])) return false;
    }
    return true;
  }

  Progress after(Progress progress) const {
    progress.time = finish(progress.time);
    for (std::size_t load = 0; load < load_count; ++load) {
      progress.loads[load] = loads[load].after(progress.loads[load]);
    }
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
    both.load_count = std::max(load_count, next.load_count);
    for (std::size_t load = 0; load < both.load_count; ++load) {
      both.loads[load] = loads[load].then(next.loads[load]);
      if (!both.loads[load].is_possible()) both.latest = -kInfinity;
    }
    return both;
  }

  double cost = 0;
  double duration = 0;  // without waiting
  // A start before `earliest` finishes no sooner, and one after `latest` misses a window.
  double earliest = 0, latest = kInfinity;
  std::uint64_t load_count = 0;  // the other loads are neither changed nor limited
  std::array<LoadChange, kMostLoads> loads;
};

}  // namespace sofai::routing
