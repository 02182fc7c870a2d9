// Plan neighbourhood graph search (Nakhost and Müller, ICAPS 2010): expands some states around each
// state of the plan, and takes the cheapest path through all that it has seen. The graph is kept
// from plan to plan, so it can also join the best parts of different plans.
#pragma once

#include "model/scratch.h"
#include "search/search_space.h"

namespace sofai {

class NeighbourhoodSearch {
 public:
  explicit NeighbourhoodSearch(Scratch& scratch);

  // It stops early if the scratch's work reaches `end_of_work`.
  void expand_around(const Path& plan, std::size_t expansions_per_state,
                     double end_of_work = Deadline::kNever);
  // It is empty if the graph holds no plan.
  Path cheapest_path();
  bool has_seen_every_state() const { return arcs_.size() == vertices_.size(); }

 private:
  struct Arc {
    StateId target;
    OperatorId op;
    double cost;
  };
  struct Vertex {
    std::uint32_t arcs = kNone;  // a row of `arcs_`, once it is expanded
    std::uint32_t sweep = 0;     // the last that came by
    bool is_goal = false;
  };

  StateId add(const GroundState& state);
  void sweep_from(StateId root, std::size_t expansions);
  void expand(StateId id);

  Scratch& scratch_;
  SearchSpace tree_;  // of the last run of Dijkstra's algorithm
  Buffer<Vertex, StateId> vertices_;
  Rows<Arc> arcs_;
  Buffer<Arc> row_;
  Buffer<StateId> frontier_;
  Buffer<OperatorId> applicable_;
  GroundState state_, successor_;
  std::uint32_t sweeps_ = 0;
};

// The cheapest plan in as large a neighbourhood of this one as about `work` ticks can search.
Path take_shortcuts(Scratch& scratch, Path plan, double work);

}  // namespace sofai
