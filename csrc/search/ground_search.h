#pragma once

#include <functional>
#include <memory>

#include "ground/storage.h"
#include "sim/plan.h"

namespace sofai {

class Model;

struct SearchReport {
  enum Status {
    kSearching,
    kOptimal,      // no plan is cheaper than the best that was found or offered
    kUnsolvable,   // proved
    kOutOfMemory,  // or, once it has a plan, out of ways to improve it
  };

  Status status = kSearching;
  std::optional<Plan> plan;       // better than any before it
  bool completes_prefix = false;  // of the first plan
  // No plan costs less. Under `maximize`, a cost is the metric with its sign changed.
  double lower_bound = -std::numeric_limits<double>::infinity();
  std::size_t expansions = 0;
  // Before the first plan: the fewest of the goal's facts that some state is known to lack.
  std::optional<std::uint32_t> open_goals;
};

// What an engine and its searches tell each other.
struct Exchange {
  // If the task is the planning form of a temporal one, that one. Only plans that are valid there
  // are then reported, and kUnsolvable and kOptimal prove nothing about it.
  const Task* temporal = nullptr;
  Plan prefix;
  std::optional<Plan> offered;
  std::shared_ptr<const Model> model;
  bool is_grounded = false;
  SearchReport report;
};

// Grounds the task and searches it until the report has a final status. Calls `yield` when the
// report has a new plan. Throws std::bad_alloc if the ground task does not fit in memory.
void search_ground(const Task& task, bool is_optimal, Exchange& exchange, Resources& resources,
                   const std::function<void()>& yield);

}  // namespace sofai
