#pragma once

#include "ground/packed_states.h"

namespace sofai {

// One operator, or a jump of several that a SearchSpace has stored.
class Move {
 public:
  Move() = default;
  Move(None) : code_(kNone) {}
  Move(OperatorId op) : code_(op) { assert(!is_jump()); }

  static Move jump(std::uint32_t number) {
    assert(number < kFirstJump);
    Move move;
    move.code_ = OperatorId(kFirstJump + number);
    return move;
  }

  bool is_jump() const { return code_ >= kFirstJump; }

  const OperatorId& op() const {
    assert(!is_jump());
    return code_;
  }

  std::uint32_t jump_number() const {
    assert(is_jump() && code_ != kNone);
    return code_ - kFirstJump;
  }

 private:
  static constexpr std::uint32_t kFirstJump = 1u << 31;

  OperatorId code_;
};

// A way out of a state.
struct Edge {
  StateId parent;
  Move move;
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

  Move add_jump(Span<OperatorId> operators) {
    jumps.push_back(operators);
    return Move::jump(jumps.size() - 1);
  }

  Span<OperatorId> operators_of(const Edge& edge) const {
    if (edge.move.is_jump()) return jumps[edge.move.jump_number()];
    return {&edge.move.op(), 1};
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
  Buffer<Node, StateId> nodes_;
};

}  // namespace sofai
