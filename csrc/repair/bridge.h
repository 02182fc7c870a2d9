// A short search for steps that lead across a gap, back onto the old plan.
//
// It works on the lifted task, so nothing is grounded. States with fewer unmet needs go first, and
// then the cheaper ones. A state is dropped unless it brings something new among those with as many
// unmet needs, which keeps the search linear in the number of facts (Lipovetzky and Geffner,
// "Best-First Width Search", AAAI 2017).
#pragma once

#include <optional>
#include <queue>

#include "repair/gap.h"
#include "sim/successors.h"

namespace sofai {

struct Bridge {
  Plan steps;
  std::size_t point;  // at which it rejoins the plan
};

class BridgeSearch {
 public:
  // A narrow search aims only among the related steps, and undoes nothing that they all count on.
  enum Scope { kNarrow, kWide };

  BridgeSearch(const Task& task, const Footprints& footprints, Deadline& deadline);

  std::optional<Bridge> run(const State& start, const Gap& gap, Scope scope);

 private:
  using NodeNumber = std::uint32_t;

  struct Node {
    State state;
    NodeNumber parent;
    double cost;
    std::int16_t fewest_unmet;
    std::array<std::int16_t, Gap::kMostPoints> unmet;  // by point
  };

  struct Entry {
    bool operator<(const Entry& other) const;

    std::int16_t distance;
    double cost;
    NodeNumber id;
  };

  // The best that any state with one fact and one number of unmet needs has had.
  struct Record {
    double cost = Deadline::kNever;
    double margin = -Deadline::kNever;
  };

  void start_at(const State& start, const Gap& gap, Scope scope);
  bool is_broken_for_good();
  std::optional<Bridge> try_known(const Plan& known);
  std::optional<Bridge> search();
  void expand(NodeNumber id);

  bool prepare_child(NodeNumber parent, const Action& action);
  bool count_change(Atom atom, bool truth);
  bool is_child_novel(const State& parent);
  NodeNumber add_child(ActionId action, Span<ObjectId> arguments);
  double margin(const State& state);

  std::optional<Bridge> bridge_to(NodeNumber id);
  bool gets_past_break(const State& state, std::size_t point);
  const std::vector<Condition>& bind_broken();

  const Task& task_;
  const Footprints& footprints_;
  Deadline& deadline_;
  Successors successors_;
  World probe_;
  std::vector<Plan> known_;  // earlier bridges: a plan often passes one obstacle many times

  const Gap* gap_ = nullptr;
  Scope scope_ = kNarrow;
  Gap::Points open_points_ = 0;
  bool has_margin_ = false;

  std::vector<Node> nodes_;
  Plan steps_;  // by node, from 1: the step that led to it
  std::priority_queue<Entry> queue_;
  FlatMap<Record> records_;
  std::size_t generated_ = 0;

  Node child_;
  State expanded_;
  std::vector<Atom> gained_;  // by the child
  Change change_, probe_change_;
  Binding binding_{}, probe_binding_{};
};

}  // namespace sofai
