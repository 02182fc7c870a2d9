#include "abstraction/shortest_paths.h"

namespace sofai {

CartesianDistances::CartesianDistances(const CartesianGraph& graph, const OperatorCosts& costs,
                                       Deadline& deadline)
    : graph_(graph),
      costs_(costs),
      deadline_(deadline),
      distances_(deadline),
      is_queued_(deadline, graph.size(), false),
      orphans_(deadline),
      queue_(deadline) {
  for (const AbstractId state : Ids<AbstractId>(graph.size())) {
    distances_.push_back(graph.is_goal(state) ? 0 : kNever);
    if (!graph.is_goal(state)) orphans_.push_back(state);
  }
  reconnect_orphans();
}

void CartesianDistances::update(AbstractId state, AbstractId fresh) {
  assert(fresh == distances_.size() && reaches_goal(state));
  distances_.push_back(distances_[state]);
  is_queued_.push_back(false);
  queue_.push({distances_[state], state});
  queue_.push({distances_[state], fresh});
  find_orphans();
  reconnect_orphans();
}

// A state is looked at after all that are nearer to the goal.
void CartesianDistances::find_orphans() {
  orphans_.clear();
  while (!queue_.empty()) {
    const AbstractId state = queue_.pop().state;
    is_queued_[state] = false;
    const std::vector<CartesianGraph::Arc>& outgoing = graph_.outgoing(state);
    const auto way_on =
        std::find_if(outgoing.begin(), outgoing.end(),
                     [&](CartesianGraph::Arc arc) { return is_optimal(state, arc); });
    deadline_.tick(16 + (way_on - outgoing.begin()));
    if (way_on != outgoing.end()) continue;
    deadline_.tick(graph_.incoming(state).size());
    for (const auto [op, source] : graph_.incoming(state)) {
      if (!is_optimal(source, {op, state}) || std::exchange(is_queued_[source], true)) continue;
      queue_.push({distances_[source], source});
    }
    distances_[state] = kNever;
    orphans_.push_back(state);
  }
}

// Dijkstra's algorithm among the orphans.
void CartesianDistances::reconnect_orphans() {
  for (const AbstractId state : orphans_) {
    deadline_.tick(8 + graph_.outgoing(state).size());
    for (const CartesianGraph::Arc arc : graph_.outgoing(state)) {
      if (!reaches_goal(arc.state)) continue;
      distances_[state] = std::min(distances_[state], length(arc) + distances_[arc.state]);
    }
    if (reaches_goal(state)) queue_.push({distances_[state], state});
  }
  while (!queue_.empty()) {
    const auto [distance, state] = queue_.pop();
    if (distance > distances_[state]) continue;
    deadline_.tick(16 + graph_.incoming(state).size());
    for (const CartesianGraph::Arc arc : graph_.incoming(state)) {
      if (distance + length(arc) >= distances_[arc.state]) continue;
      distances_[arc.state] = distance + length(arc);
      queue_.push({distances_[arc.state], arc.state});
    }
  }
}

}  // namespace sofai
