// The ground instances of a split program's rules, as a graph whose nodes are tuples. A node is
// joined with the others when it is first expanded, and the results are kept. So the graph holds
// only what explorations have come to, and a later exploration looks nothing up.
#pragma once

#include "datalog/splitting.h"

namespace sofai::datalog {

class Instances {
 public:
  // An instance of a rule, as seen from one node of its body.
  struct Edge {
    NodeId partner;  // the body's other node, or kNone
    NodeId head;
    std::uint32_t rule : 31;
    std::uint32_t side : 1;  // the place of the node itself in the body
  };

  // The instance by which a node was derived.
  struct Support {
    std::uint32_t rule = kNone;
    NodeId body[2] = {kNone, kNone};
  };
  static Support support(NodeId node, NodeId partner, std::uint32_t rule, std::uint32_t side) {
    return side == 0 ? Support{rule, {node, partner}} : Support{rule, {partner, node}};
  }

  Instances(const Program& program, const SplitProgram& split, Deadline& deadline);

  NodeId node_for(Tuple tuple);
  NodeId find(Tuple tuple) const { return tuples_.find(tuple); }  // or kNone
  Tuple tuple(NodeId node) const { return tuples_[node]; }
  std::uint32_t size() const { return nodes_.size(); }
  bool is_static(NodeId node) const { return program_.relations[tuple(node)[0]].is_static; }

  // Expands one more static node. False if none is left, which must come before any `edges`.
  bool expand_a_static_node();
  // The instances whose other node has been expanded. The result lasts until the next call.
  Span<Edge> edges(NodeId node) {
    if (!nodes_[node].is_expanded) expand(node);
    return {edges_.begin() + nodes_[node].first_edge, nodes_[node].edge_count};
  }

  // Those of the nodes that are not static are left for explorations to set.
  Buffer<Support, NodeId> supports;

 private:
  struct Node {
    std::uint32_t first_edge = 0, edge_count = 0;
    bool is_expanded = false;
  };
  // A place of a relation in a rule's body.
  struct Use {
    std::uint32_t rule, side;
    std::vector<std::uint32_t> shared;  // the variables that both sides have
  };
  // An item of a list of the nodes that match one side of a rule, and agree in the shared
  // variables.
  struct Member {
    NodeId node;
    std::uint32_t previous;
  };

  void expand(NodeId node);
  bool match(const Clause& rule, const Literal& literal, Tuple tuple);
  void join(NodeId node, const Use& use);
  void add_instance(NodeId node, NodeId partner, const Use& use);
  void add_edge(NodeId node, Edge edge);

  const Program& program_;
  const SplitProgram& split_;
  Deadline& deadline_;
  std::vector<std::vector<Use>> uses_;  // by relation

  Interner<std::uint32_t, NodeId> tuples_;
  Buffer<Node, NodeId> nodes_;
  Buffer<Edge> edges_;  // those of one node stand together, with room for a power of two
  Buffer<NodeId> unexpanded_static_nodes_;
  Interner<std::uint32_t> keys_;        // a rule, and the objects of its shared variables
  Buffer<std::uint32_t> last_members_;  // by key and side
  Buffer<Member> members_;
  std::vector<std::uint32_t> objects_, row_;  // the first is by variable
};

}  // namespace sofai::datalog
