// The table of workers: which there are, when each starts, and its share of the work.
#pragma once

#include "workers/worker.h"

namespace sofai {

// What must be there before a worker starts.
enum class Start {
  kAtOnce,
  kUntilGrounded,  // at once, and it ends when the task is grounded
  kWhileLarge,     // the same, but it goes on if the ground task is large
  kEarlyPolicy,    // as kUntilGrounded, with a policy. A new one starts it anew
  kGrounded,
  kPrefix,  // and the task is grounded. A new prefix starts it anew, as in the next two
  kPolicy,
  kGivenPlan,
  kSolution,
  kTimedTask,    // a temporal task has been grounded with its starts and ends
  kTimeMatters,  // a temporal task has timed literals, or a solution
};

// Whether the engine goes on for a worker alone, while it has no plan.
enum class Role {
  kLeads,
  kAssists,  // it would never end, or it finds no plans
};

// Amounts of work in ticks, from which a worker's delay is worked out.
struct Yardsticks {
  double evaluation;  // of one state by the relaxation
  double mutexes;     // an estimate for finding them
  double so_far;
};

struct WorkerRow {
  std::string_view name;
  Start start;
  bool (*suits)(const Blackboard&);
  Role role;
  double share;        // of the work, until the first plan
  double later_share;  // from then on. With 0 it ends there
  // Its position at the start, beside that of the others. A negative one is a head start.
  double (*delay)(const Yardsticks&);
  Worker::Body body;
};

// The workers of `search`, and those of `search-opt`.
const std::vector<WorkerRow>& anytime_workers();
const std::vector<WorkerRow>& optimal_workers();

}  // namespace sofai
