// Forward search over starts and ends with a temporal network, as in POPF (Coles, Coles, Fox and
// Long, 2010). It is greedy, with deferred evaluation and preferred moves (Richter and Helmert,
// 2009). Under a bound on the cost it is branch and bound.
#pragma once

#include "overlap/relaxed_plan.h"
#include "overlap/visited.h"
#include "support/flat_map.h"

namespace sofai::overlap {

class SnapSearch {
 public:
  enum Outcome { kSearching, kFound, kExhausted };

  SnapSearch(const SnapModel& model, Splitting splitting, VisitedPlans::Detail detail,
             Deadline& deadline);

  // Looks at one more plan. After kFound, `plan` reaches the goal for less than the bound. The
  // caller may change it, and the search can go on.
  Outcome step();

  SnapPlan plan;
  double bound = Deadline::kNever;

 private:
  // The sequences that have been reached form a tree.
  struct Branch {
    std::uint32_t parent;
    SnapMove move;
  };
  // A move that is still to be tried, or a jump that has been made.
  struct Candidate {
    std::uint32_t parent;
    bool is_jump, is_taken;
    SnapMove move;
    double least_cost;
  };
  struct Entry {
    bool operator<(const Entry& other) const {
      return std::tie(key, tie, candidate) > std::tie(other.key, other.tie, other.candidate);
    }

    float key, tie;
    std::uint32_t candidate;
  };
  // The last is by cost or length, so that no plan waits for ever on an endless plateau.
  enum Queue { kPreferred, kNearest, kCheapest, kQueues };

  std::optional<Candidate> next_candidate();
  void go_to(std::uint32_t branch);
  std::uint32_t record();
  Outcome expand();
  void enqueue(const Candidate& candidate, std::uint32_t distance, bool is_preferred);
  bool finish();

  const SnapModel& model_;
  const Splitting splitting_;
  Deadline& deadline_;
  RelaxedSnapPlanner planner_;
  VisitedPlans visited_;
  Buffer<Branch> tree_;
  std::vector<std::uint32_t> path_;  // the branches of the plan that was last gone to or recorded
  Buffer<Candidate> candidates_;
  Heap<Entry> queues_[kQueues];
  std::int64_t work_[kQueues] = {};  // the one with the least goes next
  Queue queue_ = kNearest;           // of the latest candidate
  std::uint32_t least_distance_ = kNone;
  std::vector<SnapMove> moves_;
};

}  // namespace sofai::overlap
