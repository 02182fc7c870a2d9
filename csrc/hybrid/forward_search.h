// A greedy best-first search forward in time. A state's successors start a step, end an open one,
// or wait: until something changes, until just before that, or for a part of that time.
//
// Each state is rolled out, by letting its steps run with no further move. That shows whether it is
// a plan, and otherwise how much of their time is left when they fail. Several open lists take
// turns (Röger and Helmert, ICAPS 2010), one of them by novelty (Lipovetzky and Geffner, AAAI
// 2017).
//
// A goal may need a wait of just the right length. So the search keeps the state with the least gap
// in each region, as MAP-Elites does (Mouret and Clune, 2015), and takes the way to one of these
// again with one wait changed.
#pragma once

#include <deque>
#include <queue>

#include "hybrid/guidance.h"
#include "hybrid/script.h"
#include "hybrid/symmetry.h"
#include "support/random.h"

namespace sofai::hybrid {

struct SearchOptions {
  double bound = Deadline::kNever;  // only plans that cost less are of interest
  std::vector<bool> is_wanted;      // by constraint: whether it is treated as a hard one
  double quantum = 1;               // a wait that is always tried
  double share_of_wait = 0.5;       // of the time until the next change
  double weight_of_cost = 0;        // of the cost so far, where the bound counts as 1
  bool trusts_dead_ends = true;
  bool waits_only_for_changes = false;
  std::uint64_t seed = 0;  // with 0, ties are broken in a fixed order
};

class ForwardSearch {
 public:
  enum class Status { kSearching, kSolved, kExhausted };

  ForwardSearch(Simulator& simulator, Guidance& guidance, Symmetry& symmetry, const Snapshot& first,
                SearchOptions options, Deadline& deadline);

  // Expands one state.
  Status step();
  Script solution() const;
  // Frees its states. Unlike the destructor, this can be paused.
  void release();

 private:
  struct Node {
    enum Progress { kNew, kPreferredMovesMade, kExpanded };

    Snapshot snapshot;
    std::uint32_t parent, depth;
    Move move;                                     // without a step if it was reached by waiting
    double distance = 0, shortfall = 0, cost = 0;  // the last two are those of its roll-out
    double gap = 0;
    std::uint32_t visits = 0;       // that its region had had
    bool waits_for_change = false;  // it was reached by such a wait
    Progress progress = kNew;
  };
  struct Entry {
    using Key = std::array<double, 4>;

    // The least key comes out first, and then the oldest node.
    bool operator<(const Entry& other) const {
      return std::tie(key, node) > std::tie(other.key, other.node);
    }

    Key key;
    std::uint32_t node;
    Node::Progress progress;  // it is stale once the node has got further
  };
  // What comes of letting a state's steps run.
  struct Rollout {
    Snapshot ahead;
    double shortfall = 0;  // the time that its steps have left when they fail
    double cost_so_far;
    std::optional<double> cost_of_plan = {};
  };
  enum List { kNearest, kSafest, kNovel, kBalanced, kRarest, kNarrowest, kLists };
  struct Region {
    std::uint32_t visits, best_node;
  };

  void expand(std::uint32_t id);
  void list_moves(const Snapshot& snapshot);
  void try_move(std::uint32_t id, const Move& move);
  void try_durations(std::uint32_t id, const Move& move);
  void try_waits(std::uint32_t id);
  void vary_a_wait();
  std::uint32_t repeat_move_to(const Node& node, std::uint32_t from);
  std::uint32_t add_node(std::uint32_t parent, const Move& move, bool waits_for_change = false);
  std::uint32_t visit(std::uint64_t region, std::uint32_t id);
  void enqueue(std::uint32_t id, double delay, bool is_novel);
  Rollout roll_out(const Snapshot& snapshot, bool may_end_here);
  bool is_duplicate(const Snapshot& snapshot, double cost);
  bool breaks_a_wanted_constraint(const Snapshot& snapshot) const;
  bool is_novel(const Snapshot& snapshot, double distance);

  const Task& task_;
  Simulator& simulator_;
  Guidance& guidance_;
  Symmetry& symmetry_;
  const SearchOptions options_;
  Deadline& deadline_;
  Random random_;
  std::vector<Action> starts_;
  FactIndex index_{task_};
  std::vector<Join> joins_;
  Binding binding_{};
  std::vector<Move> moves_;  // of the state that is being expanded, which time may yet allow

  std::deque<Node> nodes_;
  std::array<std::priority_queue<Entry>, kLists> lists_;
  std::size_t turn_ = 0;
  FlatMap<double> least_costs_;  // by the hash of a state
  FlatMap<char> seen_features_;
  FlatMap<std::uint32_t> region_numbers_;
  std::vector<Region> regions_;
  std::int64_t credit_for_varying_ = 0;  // in ticks
  double first_cost_ = 0;
  bool keeps_dead_ends_ = false;
  std::uint32_t solution_ = kNone;
};

}  // namespace sofai::hybrid
