// Makes small problems from a large one. Dropping objects at random seldom leaves one that can be
// solved, so this starts from the other end. It picks a few goals, keeps the objects of their
// relaxed plans, and adds some neighbours.
#pragma once

#include <set>

#include "ground/grounding.h"
#include "labels/object_index.h"
#include "support/random.h"

namespace sofai {

// It never changes, so threads can share it.
class SubproblemMaker {
 public:
  // It works on a sample of the task that has about this `share` of the objects of some kinds.
  // Throws std::bad_alloc if that sample is too large to ground quickly.
  SubproblemMaker(const Task& task, double share, std::uint64_t seed, const Deadline& deadline);

  // Whether the sample has anything to reach.
  bool has_targets() const { return !own_goals_.empty() || !goal_like_facts_.empty(); }

  // A problem for about this many goals, with `spare` objects beyond those that it seems to need.
  // With the same seed, more of those give a larger form of the same problem. It may have no plan.
  Task subproblem(std::size_t goals, std::size_t spare, std::uint64_t seed,
                  Deadline& deadline) const;

 private:
  struct Draft;

  void find_first_achievers();
  void find_targets(const Task& task);
  void add_target(bool is_own, Draft& draft) const;
  std::vector<ObjectId> objects_for(const Condition& goal) const;
  void add_support(std::uint32_t step, std::vector<ObjectId>& objects) const;
  void add_spare(Draft& draft) const;
  bool try_to_add_goal(const Condition& goal, Draft& draft) const;

  Deadline deadline_;
  const Task sample_;
  const ObjectIndex index_;
  const Grounding grounding_;
  std::vector<std::uint32_t> achievers_;           // by fact: the first step that adds it, or kNone
  std::vector<std::vector<std::uint32_t>> steps_;  // by action, in the order of their depth
  // Both lists have the nearest first.
  std::vector<const Condition*> own_goals_;  // those that are open, and within reach
  std::vector<Atom> goal_like_facts_;
  std::set<std::pair<SymbolId, std::size_t>>
      shared_places_;  // in which an object can serve two goals
};

}  // namespace sofai
