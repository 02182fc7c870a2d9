#include "search/plan_neighbourhood.h"

namespace sofai {

NeighbourhoodSearch::NeighbourhoodSearch(Scratch& scratch)
    : scratch_(scratch),
      tree_(scratch.task, false, scratch.deadline),
      vertices_(scratch.deadline),
      arcs_(scratch.deadline),
      row_(scratch.deadline),
      frontier_(scratch.deadline),
      applicable_(scratch.deadline) {}

void NeighbourhoodSearch::expand_around(const Path& plan, std::size_t expansions_per_state,
                                        double end_of_work) {
  GroundState state = scratch_.initial_state();
  for (const OperatorId op : plan) {
    if (scratch_.work() >= end_of_work) return;
    sweep_from(add(state), expansions_per_state);
    scratch_.transitions.apply(op, state);
  }
  sweep_from(add(state), expansions_per_state);
}

StateId NeighbourhoodSearch::add(const GroundState& state) {
  const auto [id, is_new] = tree_.insert(state, {});
  if (is_new) vertices_.push_back({kNone, 0, state.has_all(scratch_.task.goal)});
  return id;
}

// Breadth-first search.
void NeighbourhoodSearch::sweep_from(StateId root, std::size_t expansions) {
  vertices_[root].sweep = ++sweeps_;
  frontier_.assign(1, root);
  for (std::size_t next = 0; next < expansions && next < frontier_.size(); ++next) {
    const StateId id = frontier_[next];
    if (vertices_[id].arcs == kNone) expand(id);
    for (const Arc& arc : arcs_[vertices_[id].arcs]) {
      scratch_.deadline.tick(2);
      if (std::exchange(vertices_[arc.target].sweep, sweeps_) == sweeps_) continue;
      frontier_.push_back(arc.target);
    }
  }
}

void NeighbourhoodSearch::expand(StateId id) {
  ++scratch_.expansions;
  tree_.states.unpack(id, state_);
  scratch_.transitions.applicable(state_, applicable_);
  row_.clear();
  for (const OperatorId op : applicable_) {
    successor_ = state_;
    const std::optional<double> cost = scratch_.advance(op, successor_);
    if (cost) row_.push_back({add(successor_), op, *cost});
  }
  vertices_[id].arcs = arcs_.size();
  arcs_.push_back(row_);
}

// Dijkstra's algorithm, from the initial state to the nearest goal.
Path NeighbourhoodSearch::cheapest_path() {
  struct Entry {
    bool operator<(const Entry& other) const { return cost > other.cost; }

    double cost;
    StateId id;
  };
  Deadline& deadline = scratch_.deadline;
  for (const StateId id : vertices_.ids()) {
    deadline.tick();
    tree_[id] = {{kNone, kNone}, id == kStartState ? 0 : std::numeric_limits<double>::infinity()};
  }
  Heap<Entry> open(deadline);
  open.push({0, kStartState});
  while (!open.empty()) {
    deadline.tick(16);
    const auto [cost, id] = open.pop();
    if (vertices_[id].is_goal) return tree_.path_to(id);
    if (cost > tree_[id].cost || vertices_[id].arcs == kNone) continue;
    for (const Arc& arc : arcs_[vertices_[id].arcs]) {
      deadline.tick(3);
      if (cost + arc.cost >= tree_[arc.target].cost) continue;
      tree_[arc.target] = {{id, arc.op}, cost + arc.cost};
      if (vertices_[arc.target].arcs == kNone && !vertices_[arc.target].is_goal) continue;
      open.push({cost + arc.cost, arc.target});
    }
  }
  return {};
}

Path take_shortcuts(Scratch& scratch, Path plan, double work) {
  const double end = scratch.work() + work;
  std::optional<double> cost = scratch.cost_of_plan(plan);
  NeighbourhoodSearch search(scratch);
  for (std::size_t expansions_per_state = 1; cost && scratch.work() < end;
       expansions_per_state *= 2) {
    search.expand_around(plan, expansions_per_state, end);
    Path found = search.cheapest_path();
    const std::optional<double> found_cost = scratch.cost_of_plan(found);
    if (found_cost && is_cheaper(*found_cost, *cost)) {
      plan = std::move(found);
      cost = found_cost;
    }
    if (search.has_seen_every_state()) break;
  }
  return plan;
}

}  // namespace sofai
