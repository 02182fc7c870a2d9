// Best-first search guided by the model, after Levin tree search (Orseau et al., NeurIPS 2018).
// A node pays for its unmet goals, and for its depth and its departures from the model's first
// choice since it last met a new goal.
#pragma once

#include <queue>

#include "ground/state_registry.h"
#include "policy/strategy.h"

namespace sofai {

class GuidedSearch : public Strategy {
 public:
  // It starts from all the states along `prefix`, and gives up after `most_passes` passes of the
  // model in which it met no new goal.
  GuidedSearch(Ranker& ranker, Plan prefix, std::size_t most_passes);

 private:
  // How a path has fared since it last met more goals than before.
  struct Progress {
    std::uint32_t goals = 0, depth = 0;
    float surprise = 0;  // grows with each departure from the model's first choice
  };
  struct Node {
    NodeNumber in_tree;
    StateId state;
    Progress progress;
  };
  // A step from a node or, with `step` kNone, the node itself.
  struct Entry {
    // The cheapest goes first, and of two equals the later step.
    bool operator<(const Entry& other) const {
      return std::pair(-price, step + 1) < std::pair(-other.price, other.step + 1);
    }

    float price, surprise, logit;
    std::uint32_t node, step;
  };

  static float price_of(const Progress& progress, float surprise);

  void run() override;
  void follow_prefix();
  bool should_stop();
  void take_cheapest_entry();
  void add_leaf_as_node();
  void expand_leaf();

  Plan prefix_;
  std::size_t most_passes_;
  bool has_followed_prefix_ = false;
  NodeNumber best_ = kNone;    // the tree's, when it was last looked at
  std::size_t last_pass_ = 0;  // that may be made without a new goal

  Deadline endless_;                // the registry must not be stopped while it grows
  const std::size_t bytes_before_;  // that the decoder held when this search began
  StateRegistry states_;
  std::vector<Node> nodes_;
  std::priority_queue<Entry> open_;
  Plan steps_;  // of the entries

  // The state being worked on, and what remains to be done with it.
  Leaf leaf_, next_;
  std::optional<Progress> leaf_to_add_ = Progress{};
  std::uint32_t node_to_expand_ = kNone;
};

}  // namespace sofai
