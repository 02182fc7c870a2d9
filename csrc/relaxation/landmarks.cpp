#include "relaxation/landmarks.h"

namespace sofai {
namespace {

// A node's label is the set of facts that every relaxed plan for it needs. A landmark is needed by
// every relaxed plan, so only the facts that one given plan needs are candidates.
class Labels {
 public:
  Labels(const Relaxation& graph, Span<FactId> candidates, const GroundState& start,
         Deadline& deadline)
      : graph_(graph),
        deadline_(deadline),
        words_(words_for(candidates.size())),
        candidate_of_(deadline, graph.node_count, kNone),
        labels_(deadline, graph.node_count * words_, 0),
        joint_label_(deadline, words_, 0),
        is_reached_(deadline, graph.node_count, false),
        is_queued_(deadline, graph.operators.size(), false),
        missing_(deadline),
        queue_(deadline) {
    for (std::uint32_t index = 0; index < candidates.size(); ++index) {
      candidate_of_[candidates[index]] = index;
    }
    for (const RelaxedId id : graph.operators.ids()) {
      deadline_.tick();
      missing_.push_back(graph.conditions[id].size());
      enqueue(id);
    }
    graph.each_true_node(start, deadline_, [&](NodeId node) { narrow(node); });
    for (Buffer<RelaxedId> round(deadline); !queue_.empty(); round.clear()) {
      round.swap(queue_);
      for (const RelaxedId id : round) {
        is_queued_[id] = false;
        join(graph.conditions[id]);
        graph.each_achieved_node(id, [&](NodeId node) { narrow(node); });
      }
    }
  }

  const Word* operator[](NodeId node) const { return labels_.begin() + node * words_; }
  bool is_reached(RelaxedId id) const { return missing_[id] == 0; }
  bool needs(NodeId node, FactId candidate) const {
    return has_bit((*this)[node], candidate_of_[candidate]);
  }

  // The union of the nodes' labels. Valid until the next call.
  template <class Nodes>
  const Word* join(const Nodes& nodes) {
    deadline_.tick((1 + nodes.size()) * (2 + words_ / 4));
    std::fill(joint_label_.begin(), joint_label_.end(), 0);
    for (const NodeId node : nodes) {
      const Word* label = (*this)[node];
      for (std::size_t word = 0; word < words_; ++word) joint_label_[word] |= label[word];
    }
    return joint_label_.begin();
  }

 private:
  // Leaves in a node's label only itself and what is in the joint label.
  void narrow(NodeId node) {
    deadline_.tick(2 + words_ / 2);
    Word* label = labels_.begin() + node * words_;
    const bool is_new = !std::exchange(is_reached_[node], true);
    const std::uint32_t own = candidate_of_[node];
    if (is_new) std::copy(joint_label_.begin(), joint_label_.end(), label);
    if (own != kNone) clear_bit(label, own);
    Word dropped = 0;
    for (std::size_t word = 0; word < words_; ++word) {
      dropped |= label[word] & ~joint_label_[word];
      label[word] &= joint_label_[word];
    }
    if (own != kNone) set_bit(label, own);
    if (!is_new && dropped == 0) return;
    deadline_.tick(graph_.waiting[node].size());
    for (const RelaxedId id : graph_.waiting[node]) {
      missing_[id] -= is_new;
      enqueue(id);
    }
  }

  void enqueue(RelaxedId id) {
    if (missing_[id] == 0 && !std::exchange(is_queued_[id], true)) queue_.push_back(id);
  }

  const Relaxation& graph_;
  Deadline& deadline_;
  std::size_t words_;
  Buffer<std::uint32_t, NodeId> candidate_of_;
  Buffer<Word> labels_, joint_label_;
  Buffer<bool, NodeId> is_reached_;
  Buffer<bool, RelaxedId> is_queued_;
  Buffer<std::uint32_t, RelaxedId> missing_;
  Buffer<RelaxedId> queue_;
};

// Finds the landmarks among the conditions of every relaxed operator that can be the first to
// reach a landmark: one that does not itself need it.
void find_prerequisites(Landmarks& landmarks, const Relaxation& graph, const Labels& labels,
                        Deadline& deadline) {
  const auto landmark_of = [&](NodeId node) {
    const FactId fact = graph.task.fact_of(node);
    return fact == kNone ? kNone : landmarks.landmark_of[fact];
  };
  Rows<RelaxedId, LandmarkId> first_achievers(deadline);
  first_achievers.group(landmarks.size(), deadline, [&](auto put) {
    for (const RelaxedId id : graph.operators.ids()) {
      deadline.tick(4);
      if (!labels.is_reached(id)) continue;
      const Span<NodeId> conditions = graph.conditions[id];
      graph.each_achieved_node(id, [&](NodeId node) {
        if (landmark_of(node) == kNone) return;
        const auto needs_it = [&](NodeId condition) {
          return labels.needs(condition, FactId(node));
        };
        if (std::any_of(conditions.begin(), conditions.end(), needs_it)) return;
        put(landmark_of(node), id);
      });
    }
  });
  Buffer<LandmarkId> shared(deadline);
  for (const LandmarkId landmark : landmarks.ids()) {
    const Span<RelaxedId> achievers = first_achievers[landmark];
    const auto is_shared = [&](NodeId node) {
      return std::all_of(achievers.begin(), achievers.end(), [&](RelaxedId id) {
        const Span<NodeId> conditions = graph.conditions[id];
        deadline.tick(conditions.size());
        return std::find(conditions.begin(), conditions.end(), node) != conditions.end();
      });
    };
    shared.clear();
    for (const NodeId node : achievers.empty() ? Span<NodeId>() : graph.conditions[achievers[0]]) {
      if (landmark_of(node) == kNone) continue;
      if (is_shared(node)) shared.push_back(landmark_of(node));
    }
    landmarks.prerequisites.push_back(shared);
  }
}

}  // namespace

Landmarks::Landmarks(const Relaxation& relaxation, const RelaxedPlanner& planner,
                     const GroundState& start, Deadline& deadline)
    : facts(deadline),
      landmark_of(deadline, relaxation.task.facts.size(), kNone),
      is_landmark(deadline, start.bits.size(), 0),
      goals(deadline),
      earlier_sets(deadline),
      prerequisites(deadline) {
  const GroundTask& task = relaxation.task;
  Buffer<FactId> candidates(deadline);
  for (const NodeId node : planner.needed_nodes()) {
    if (const FactId fact = task.fact_of(node); fact != kNone) candidates.push_back(fact);
  }
  for (const FactId goal : task.goal) {
    if (!planner.needs(goal)) candidates.push_back(goal);
  }
  Labels labels(relaxation, candidates, start, deadline);
  const std::size_t candidate_words = words_for(candidates.size());
  each_bit(labels.join(task.goal), candidate_words, [&](std::uint32_t candidate) {
    const FactId fact = candidates[candidate];
    landmark_of[fact] = facts.next_id();
    set_bit(is_landmark.begin(), fact);
    facts.push_back(fact);
  });
  words = words_for(size());
  goals.assign(words, 0);
  for (const FactId goal : task.goal) {
    if (landmark_of[goal] != kNone) set_bit(goals.begin(), landmark_of[goal]);
  }
  earlier_sets.assign(size() * words, 0);
  for (const LandmarkId landmark : ids()) {
    each_bit(labels[facts[landmark]], candidate_words, [&](std::uint32_t candidate) {
      deadline.tick();
      set_bit(&earlier_sets[landmark * words], landmark_of[candidates[candidate]]);
    });
  }
  find_prerequisites(*this, relaxation, labels, deadline);
}

}  // namespace sofai
