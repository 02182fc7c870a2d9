// A task whose steps may name only some objects, and which has only the actions that its goal can
// need. It is small enough to ground. Its conditions still see all objects, so each of its plans
// applies in the whole task. That it has none proves nothing.
#pragma once

#include "search/best_first.h"

namespace sofai::lifted {

class TaskPart {
 public:
  // What it grounds is charged to `memory`.
  TaskPart(const Task& whole, std::shared_ptr<MemoryBudget> memory, Deadline& deadline,
           std::size_t& expansions);

  // Starts again, with no object but those that the goal names.
  void begin(const Condition& goal);
  void add_objects_of(const Plan& steps);
  // Adds half as many objects again of each type, those first that have the most facts in common
  // with the part. False if it had all objects already.
  bool widen(const State& state);

  struct Result {
    enum Outcome { kFound, kNoPlan, kOutOfWork } outcome;
    Plan plan = {};
  };
  // Searches for about `work` ticks from `start` to these goals of the whole task.
  Result solve(const State& start, Span<std::uint32_t> goals,
               const BestFirstSearch::Settings& settings, double work);

 private:
  void restrict_types();
  std::vector<std::uint32_t> count_links(const State& state) const;

  const Task& whole_;
  const std::shared_ptr<MemoryBudget> memory_;
  Deadline& deadline_;
  std::size_t& expansions_;
  // It has each type twice. Parameters have the second, which holds only the part's objects.
  Task part_;
  std::vector<TypeId> narrowest_types_;  // by object
  std::vector<bool> has_object_;
};

}  // namespace sofai::lifted
