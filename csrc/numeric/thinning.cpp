#include "numeric/thinning.h"

#include <array>

#include "ground/packed_states.h"
#include "numeric/fact_hasher.h"

namespace sofai {
namespace {

// Among the loops that begin in one place, these are tried, counted from the shortest.
constexpr std::array kLoopsToTry = {1, 2, 3, 4, 8, 16};
constexpr std::size_t kLongestRound = 256;
// A trial ends once more steps than this have failed.
constexpr int kMostFailures = 4;

// Whether one update adds what the other takes away.
bool are_opposite(const GroundUpdate& one, const GroundUpdate& other) {
  if (one.variable != other.variable || one.amount.program != other.amount.program) return false;
  if (!is_additive(one.kind) || !is_additive(other.kind)) return false;
  if (!one.amount.is_constant()) return one.kind != other.kind;
  return updated(one.kind, 0, one.amount.constant) ==
         -updated(other.kind, 0, other.amount.constant);
}

bool are_opposite(Scratch& scratch, OperatorId one, OperatorId other) {
  const GroundTask& task = scratch.task;
  const Span<GroundUpdate> undoings = task.updates[task.first_effect(other)];
  for (const GroundUpdate& update : task.updates[task.first_effect(one)]) {
    scratch.deadline.tick(undoings.size() / 4);
    for (const GroundUpdate& undoing : undoings) {
      if (are_opposite(update, undoing)) return true;
    }
  }
  return false;
}

// One pass through a plan. It begins at the end, since a supply becomes needless only once its use
// has gone. So the steps before the place that it has got to are still those that it was given.
class Thinning {
 public:
  Thinning(Scratch& scratch, Path& plan, double end_of_work)
      : scratch_(scratch),
        plan_(plan),
        end_of_work_(end_of_work),
        states_(scratch.task, true, scratch.deadline),
        hasher_(scratch.task, scratch.deadline) {
    GroundState state = scratch.initial_state();
    double cost = 0;
    facts_.push_back(hasher_.hash(state));
    for (const OperatorId op : plan) {
      stops_.push_back({states_.insert(state).first, cost});
      const std::optional<double> step_cost = scratch.transitions.apply(op, state);
      assert(step_cost);
      cost += *step_cost;
      facts_.push_back(hasher_.hash(state));
    }
    best_cost_ = cost + scratch.transitions.final_cost(state);
  }

  // Looks only at loops that are repeated, which is quick and often takes away most of a plan.
  void drop_rounds() {
    for (std::size_t end = plan_.size(); end > 0 && has_work_left();) {
      const std::size_t length = repeated_loop_before(end);
      if (length == 0) {
        --end;
        continue;
      }
      std::size_t start = end - length;
      while (repeats_before(start, length)) start -= length;
      drop_many([&](std::size_t rounds) {
        const std::size_t steps = rounds * length;
        if (steps > end - start || !try_without({end - steps, steps})) return false;
        end -= steps;
        return true;
      });
      end = start;
    }
  }

  void drop_any_stretch() {
    for (std::size_t place = plan_.size(); place-- > 0 && has_work_left();) {
      if (is_within_run(place)) continue;
      const OperatorId op = plan_[place];
      cancel_opposites(place, op);
      shorten_run(place, op);
      while (drop_a_loop(place)) continue;
    }
  }

 private:
  struct Stop {
    StateId state;
    double cost;
  };

  struct Stretch {
    bool has(std::size_t step) const { return step >= first && step < first + length; }

    std::size_t first = 0, length = 0;
  };

  bool has_work_left() const { return scratch_.work() < end_of_work_; }

  bool is_within_run(std::size_t place) const {
    return place > 0 && place < plan_.size() && plan_[place - 1] == plan_[place];
  }

  std::size_t run_length(std::size_t place, OperatorId op) const {
    std::size_t end = place;
    while (end < plan_.size() && plan_[end] == op) ++end;
    return end - place;
  }

  // Whether the steps from a place on also come just before it.
  bool repeats_before(std::size_t place, std::size_t length) const {
    const auto here = plan_.begin() + place;
    return place >= length && std::equal(here - length, here, here);
  }

  // The length of the shortest loop of several runs that ends at a place for the second time, or 0.
  std::size_t repeated_loop_before(std::size_t end) const {
    if (is_within_run(end)) return 0;
    for (std::size_t length = 2; length <= std::min(kLongestRound, end / 2); ++length) {
      scratch_.deadline.tick();
      const std::size_t start = end - length;
      if (facts_[start] != facts_[end] || is_within_run(start)) continue;
      if (repeats_before(start, length)) return length;
    }
    return 0;
  }

  // Drops 1, 2, 4 and more steps for as long as that works, and then ever fewer.
  template <class TryToDrop>
  static void drop_many(TryToDrop try_to_drop) {
    std::size_t count = 1;
    while (try_to_drop(count)) count *= 2;
    while ((count /= 2) > 0) try_to_drop(count);
  }

  void shorten_run(std::size_t place, OperatorId op) {
    drop_many([&](std::size_t count) {
      return count <= run_length(place, op) && try_without({place, count});
    });
  }

  // Drops as many steps of the run at `place` as of the next run that undoes them.
  void cancel_opposites(std::size_t place, OperatorId op) {
    drop_many([&](std::size_t count) {
      if (count > run_length(place, op)) return false;
      std::size_t later = place + count;
      while (later < plan_.size() && !are_opposite(scratch_, op, plan_[later])) {
        if (!has_work_left()) return false;
        ++later;
      }
      scratch_.deadline.tick(4 * (later - place));
      if (later == plan_.size() || count > run_length(later, plan_[later])) return false;
      return try_without({place, count}, {later, count});
    });
  }

  bool drop_a_loop(std::size_t place) {
    if (place == plan_.size()) return false;
    int loops = 0;
    const std::size_t first_end = place + run_length(place, plan_[place]) + 1;
    for (std::size_t end = first_end; end <= plan_.size() && loops < kLoopsToTry.back(); ++end) {
      scratch_.deadline.tick();
      if (facts_[end] != facts_[place] || is_within_run(end)) continue;
      if (!std::binary_search(kLoopsToTry.begin(), kLoopsToTry.end(), ++loops)) continue;
      if (try_without({place, end - place})) return true;
    }
    return false;
  }

  // Adopts the plan without these stretches, and without a few steps that then fail, if it reaches
  // the goal at no higher cost.
  bool try_without(Stretch first, Stretch second = {0, 0}) {
    if (!has_work_left()) return false;
    states_.unpack(stops_[first.first].state, trial_);
    double cost = stops_[first.first].cost;
    kept_.clear();
    kept_facts_.clear();
    int failures = 0;
    for (std::size_t step = first.first + first.length; step < plan_.size(); ++step) {
      if (second.has(step)) continue;
      const std::optional<double> step_cost =
          scratch_.transitions.try_to_apply(plan_[step], trial_);
      if (!step_cost) {
        if (++failures > kMostFailures) return false;
        continue;
      }
      cost += *step_cost;
      kept_.push_back(plan_[step]);
      kept_facts_.push_back(hasher_.hash(trial_));
    }
    if (!trial_.has_all(scratch_.task.goal)) return false;
    cost += scratch_.transitions.final_cost(trial_);
    if (is_cheaper(best_cost_, cost)) return false;
    best_cost_ = cost;
    plan_.resize(first.first);
    plan_.insert(plan_.end(), kept_.begin(), kept_.end());
    facts_.resize(first.first + 1);
    facts_.insert(facts_.end(), kept_facts_.begin(), kept_facts_.end());
    return true;
  }

  Scratch& scratch_;
  Path& plan_;
  const double end_of_work_;
  PackedStates states_;
  const FactHasher hasher_;
  std::vector<Stop> stops_;           // before each step
  std::vector<std::uint64_t> facts_;  // their hash before each step, and after the last
  double best_cost_;
  GroundState trial_;
  Path kept_;
  std::vector<std::uint64_t> kept_facts_;
};

}  // namespace

Path thin_out(Scratch& scratch, Path plan, double work) {
  const double end = scratch.work() + work;
  Thinning(scratch, plan, end).drop_rounds();
  for (std::size_t size = kNone; plan.size() < size && scratch.work() < end;) {
    size = plan.size();
    Thinning(scratch, plan, end).drop_any_stretch();
  }
  return plan;
}

}  // namespace sofai
