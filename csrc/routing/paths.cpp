#include "routing/paths.h"

#include <queue>

namespace sofai::routing {

Paths::Paths(const Automaton& automaton, Span<std::uint32_t> targets, std::uint32_t target_count,
             double time_weight, Deadline& deadline)
    : automaton_(automaton),
      targets_(targets),
      time_weight_(time_weight),
      deadline_(deadline),
      arrivals_(target_count) {}

void Paths::search(VehicleState origin, OrderId done, Approach approach) {
  using Entry = std::pair<Rank, std::uint32_t>;
  const std::uint32_t states = automaton_.state_count();
  const std::uint32_t first_complete = approach == Approach::kRefilling ? states : 0;
  approach_ = approach;
  labels_.assign(first_complete + states, Label());
  arrivals_.assign(arrivals_.size(), Label());
  deadline_.tick(8 * (labels_.size() + arrivals_.size()));
  std::vector<bool> is_settled(labels_.size());
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  labels_[origin].segment = Segment();
  queue.push({{}, origin});

  while (!queue.empty()) {
    const std::uint32_t here = queue.top().second;
    queue.pop();
    if (is_settled[here]) continue;
    is_settled[here] = true;
    const bool is_complete = here >= first_complete;
    const OrderId bound_to = labels_[here].bound_to;
    const Ids<std::uint32_t> edges = automaton_.edges_from(here % states);
    deadline_.tick(32 + 2 * edges.size());
    for (const std::uint32_t index : edges) {
      const Edge& edge = automaton_.edges[index];
      if (edge.needs_done != kNone && edge.needs_done != done) continue;
      if (bound_to != kNone && bound_to != edge.order) continue;
      if (edge.kind != Edge::kMove) {
        if (is_complete) improve(arrivals_[targets_[index]], here, index);
        continue;
      }
      const std::uint32_t there =
          edge.to + (is_complete || edge.segment.refills() ? first_complete : 0);
      if (!is_settled[there] && improve(labels_[there], here, index)) {
        queue.push({rank_of(labels_[there].segment), there});
      }
    }
  }
}

void Paths::list_edges_to(std::uint32_t target, std::vector<std::uint32_t>& edges) const {
  edges.clear();
  for (const Label* label = &arrivals_[target]; label->edge != kNone;
       label = &labels_[label->previous]) {
    edges.push_back(label->edge);
  }
  std::reverse(edges.begin(), edges.end());
}

Paths::Rank Paths::rank_of(bool is_possible, double cost, double duration) const {
  if (approach_ == Approach::kFastest && cost < kInfinity) return {!is_possible, duration, cost};
  return {!is_possible, cost + time_weight_ * duration, duration};
}

Paths::Rank Paths::rank_of(const Segment& segment) const {
  return rank_of(segment.is_possible(), segment.cost, segment.duration);
}

// True if the path of the previous label, followed by the edge, is better than the label's own.
bool Paths::improve(Label& label, std::uint32_t previous, std::uint32_t edge) {
  const Segment &first = labels_[previous].segment, &last = automaton_.edges[edge].segment;
  const Rank known = rank_of(label.segment);
  // Of two paths that are as good, it takes the one with the later refill.
  const auto is_worse = [&](const Rank& rank) {
    return rank > known || (rank == known && !last.refills());
  };
  if (is_worse(rank_of(true, first.cost + last.cost, first.duration + last.duration))) return false;
  deadline_.tick(16);
  const Segment both = first.then(last);
  if (is_worse(rank_of(both))) return false;
  label = {both, edge, previous, automaton_.edges[edge].needs_open};
  return true;
}

}  // namespace sofai::routing
