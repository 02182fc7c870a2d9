#pragma once

#include "ground/packed_states.h"

namespace sofai {

// A way out of a state: one operator, or a jump of several that the tree has stored.
struct Edge {
  static constexpr std::uint32_t kJump = 1u << 31;

  StateId parent;
  std::uint32_t move;  // an operator, or kJump plus the jump's number
};

// The states that a search has reached, each with the cheapest way to it that is known.
class SearchSpace {
 public:
  struct Node {
    Edge edge;
    double cost;
  };

  SearchSpace(const GroundTask& task, bool keeps_metric, Deadline& deadline)
      : states(task, keeps_metric, deadline), jumps(deadline), nodes_(deadline) {}

  // The state's number, and whether it is new. A known state keeps its node.
  std::pair<StateId, bool> insert(const GroundState& state, Node node) {
    const auto [id, is_new] = states.insert(state);
    if (is_new) nodes_.push_back(node);
    return {id, is_new};
  }

  Node& operator[](StateId id) { return nodes_[id]; }

  std::uint32_t add_jump(Span<OperatorId> operators) {
    jumps.push_back(operators);
    return Edge::kJump + jumps.size() - 1;
  }

  Span<OperatorId> operators_of(const Edge& edge) const {
    if (edge.move < Edge::kJump) return {&edge.move, 1};
    return jumps[edge.move - Edge::kJump];
  }

  bool is_on_path(StateId id, StateId end, Deadline& deadline) const {
    for (; end != id && end != kNone; end = nodes_[end].edge.parent) deadline.tick();
    return end == id;
  }

  Path path_to(StateId id) const {
    Path path;
    for (; nodes_[id].edge.parent != kNone; id = nodes_[id].edge.parent) {
      const Span<OperatorId> operators = operators_of(nodes_[id].edge);
      path.insert(path.end(), std::make_reverse_iterator(operators.end()),
                  std::make_reverse_iterator(operators.begin()));
    }
    std::reverse(path.begin(), path.end());
    return path;
  }

  PackedStates states;
  Rows<OperatorId> jumps;

 private:
  Buffer<Node> nodes_;
};

}  // namespace sofai
