// What relaxed plans tell a model about a state's moves. The network sees only a few relations
// away, and these see to the far end of any route. Stored models depend on every detail of it.
//
// Each of the nearest open goals gets a relaxed plan of its own, and so does each supply that can
// be refilled. Every step of such a plan that applies now gives hints. A model can also
// take its hints from policy/width_lookahead.h.
#pragma once

#include "policy/shape.h"
#include "sim/plan.h"
#include "support/flat_map.h"

namespace sofai {

struct Hint {
  // A step's *milestone* is a later step of another action to which a run of the step's own action
  // leads, as picking up is for each step of the way there. A step can have several.
  enum Trait {
    kIsHint,
    kIsForSupply,
    kGoalNearness,  // the cost of the nearest goal, over that of this one
    kIsNearestGoal,
    kMilestoneNearness,  // the same, among hints with the same two actions and readiness
    kIsNearestMilestone,
    kMilestoneSoon,     // 1 / the number of steps before it
    kIsMilestoneReady,  // all else that it needs holds now
    kMilestoneHarmsPlan,
    kIsMilestoneLast,
    kShortness,  // 1 / the number of steps of the plan
    kIsFirst,
    kIsLast,
    kHarmsPlan,  // it deletes what a step of another action needs
    kSlack,      // what is left after the whole plan, of the scarcest number that the step lowers
    kSupport,    // the number of the step's hints, for each plan that was made
    kTraits,
  };

  std::array<ObjectId, 2> objects;  // the first arguments of the goal, or kNone
  ActionId milestone;               // the step's own action if it has none
  double distance;                  // the cost of the steps before the milestone
  std::array<float, kTraits> traits;
  // The later steps before the milestone. Relaxed plans give them only where advice is too dear to
  // ask for at every step, and no number can run out on the way.
  Plan route;
};

struct Advice {
  static std::uint64_t key_for(ActionId action, Span<ObjectId> arguments) {
    std::uint64_t hash = scramble(0, action);
    for (const ObjectId object : arguments) hash = scramble(hash, object);
    return hash >> 1;
  }

  void clear();
  // Those of a step, which is added if it is new.
  std::vector<Hint>& hints_of(ActionId action, Span<ObjectId> arguments);
  // Fills in the traits that set a hint beside the others. They come from this many plans.
  void compare_hints(std::size_t plans);

  bool is_dead_end = false;  // some goal is out of reach even without deletes
  double steps_to_nearest_goal = 0;
  Plan steps;
  std::vector<std::vector<Hint>> hints;  // by step, for the nearest goal first
  FlatMap<std::uint32_t> step_numbers;   // by `key_for`
  FlatMap<double> reserves;              // by fluent: what is left of it on arriving at a refill
};

// The objects by which a hint shows the fact that it is for.
class Purposes {
 public:
  Purposes(const Task& task, const Shape& shape);

  std::array<ObjectId, 2> objects_of(Atom fact) const;

 private:
  const Task& task_;
  std::vector<std::vector<std::uint32_t>> argument_orders_;  // by symbol, as in the Shape
};

}  // namespace sofai
