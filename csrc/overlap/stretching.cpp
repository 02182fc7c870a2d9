#include "overlap/stretching.h"

namespace sofai::overlap {
namespace {

// A move may fail on several comparisons in turn, and each may take several steps to meet.
constexpr int kMostStretches = 12;
constexpr int kMostDirectTries = 6, kMostOtherTries = 3;
// Bisection over all durations on the grid takes 30 probes, and the secant method mostly three.
constexpr int kMostProbes = 48;

class Stretcher {
 public:
  Stretcher(SnapPlan& plan, const SnapMove& move) : plan_(plan), moves_(plan.moves()) {
    moves_.push_back(move);
    for (const PlacedStep& step : plan.steps()) {
      if (!is_stretchable(moves_[step.move])) continue;
      candidates_.push_back({step.move, step.duration.actual, step.longest});
    }
    if (is_stretchable(move)) {
      const DurationRange range =
          plan.model.task.duration_range(move.step(), plan.state.actual().values);
      candidates_.push_back(
          {moves_.size() - 1, std::max(range.shortest, move.duration), range.longest});
    }
  }

  bool run() {
    const std::vector<SnapMove> original = plan_.moves();
    SnapPlan::Failure failure = plan_.failure();
    for (int count = 0; count < kMostStretches && failure.comparison != kNone; ++count) {
      if (!stretch_any(failure)) break;
      if (plan_.assign(moves_)) return true;
      failure = plan_.failure();
    }
    plan_.assign(original);
    return false;
  }

 private:
  struct Candidate {
    std::size_t move;
    double duration, longest;
  };
  struct Probe {
    enum Outcome { kTooShort, kEnough, kTooLong } outcome;
    double duration, shortfall;
  };

  bool is_stretchable(const SnapMove& move) const {
    const bool takes_time = move.kind == SnapMove::kWhole || move.kind == SnapMove::kStart;
    return takes_time && plan_.model.traits[move.step()].is_stretchable;
  }

  // The latest steps are tried first, since fewer others depend on them. Those that change no
  // number of the comparison can help only by way of other steps, so few of them are tried.
  bool stretch_any(const SnapPlan::Failure& failure) {
    for (const bool directly : {true, false}) {
      int tries = directly ? kMostDirectTries : kMostOtherTries;
      for (auto each = candidates_.rbegin(); each != candidates_.rend() && tries > 0; ++each) {
        if (each->duration >= each->longest || bears_on(*each, failure.comparison) != directly)
          continue;
        if (stretch(*each, failure)) return true;
        --tries;
      }
    }
    return false;
  }

  bool bears_on(const Candidate& candidate, FactId comparison) const {
    const TimedTask& task = plan_.model.task;
    const Span<ItemId> items = task.items_read[comparison];
    bool bears = false;
    each_effect_of_step(task, moves_[candidate.move].step(), [&](EffectId effect) {
      for (const GroundUpdate& update : task.ground.updates[effect]) {
        bears |= std::binary_search(items.begin(), items.end(), task.item_of(update.variable));
      }
    });
    return bears;
  }

  Probe probe(const Candidate& candidate, double duration, FactId comparison) {
    moves_[candidate.move].duration = duration;
    if (plan_.assign(moves_)) return {Probe::kEnough, duration, 0};
    const SnapPlan::Failure& failure = plan_.failure();
    const bool fails_last = plan_.moves().size() + 1 == moves_.size();
    if (!fails_last || failure.comparison == kNone) return {Probe::kTooLong, duration, 0};
    if (failure.comparison != comparison) return {Probe::kEnough, duration, 0};
    return {Probe::kTooShort, duration, failure.shortfall};
  }

  // Gives a step the shortest duration that meets the comparison, or else the longest that the plan
  // allows. False if that brings it no nearer.
  bool stretch(Candidate& candidate, const SnapPlan::Failure& failure) {
    const double requested = moves_[candidate.move].duration;
    const double longest = std::min(candidate.longest, kVeryLong);
    Probe earlier{Probe::kTooShort, candidate.duration, failure.shortfall}, low = earlier;
    std::optional<Probe> high;
    double next = std::min(up_to_grid(low.duration + 1), longest);
    for (int count = 0; count < kMostProbes && next > low.duration; ++count) {
      const Probe result = probe(candidate, next, failure.comparison);
      if (result.outcome != Probe::kTooShort) {
        high = result;
      } else if (result.shortfall < low.shortfall) {
        earlier = std::exchange(low, result);
      } else {
        break;
      }
      if (high && high->duration - low.duration < 1.5 * kTimeGrid) break;
      next = next_guess(earlier, low, high ? high->duration : Deadline::kNever, count);
      next = std::min(next, longest);
    }
    const double best = high && high->outcome == Probe::kEnough ? high->duration : low.duration;
    const bool has_helped = best > candidate.duration;
    moves_[candidate.move].duration = has_helped ? best : requested;
    candidate.duration = best;
    return has_helped;
  }

  // The root of the line through two probes. Where that is no good, it halves the interval.
  static double next_guess(const Probe& earlier, const Probe& low, double high, int count) {
    constexpr int kSecantProbes = 4;
    const double slope = (earlier.shortfall - low.shortfall) / (low.duration - earlier.duration);
    const double root = low.duration + std::max(low.shortfall / slope, kTimeGrid);
    const bool trusts_line = std::isinf(high) || (slope > 0 && count < kSecantProbes);
    return up_to_grid(trusts_line ? std::min(root, high - kTimeGrid)
                                  : (low.duration + high - kTimeGrid) / 2);
  }

  SnapPlan& plan_;
  std::vector<SnapMove> moves_;  // with the new one
  std::vector<Candidate> candidates_;
};

}  // namespace

bool push_with_stretching(SnapPlan& plan, const SnapMove& move) {
  return plan.push(move) || (plan.failure().comparison != kNone && Stretcher(plan, move).run());
}

}  // namespace sofai::overlap
