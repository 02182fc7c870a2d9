// A Cartesian abstraction while it is refined. Each abstract state is a set of values for every
// variable (Seipp and Helmert, "Counterexample-Guided Cartesian Abstraction Refinement for
// Classical Planning", JAIR 2018). Loops are not stored, and neither are the transitions out of a
// goal.
#pragma once

#include "abstraction/abstraction.h"

namespace sofai {

// A decision tree from states to abstract states, which grows with each split.
class RefinementTree : public AbstractionFunction {
 public:
  AbstractId operator()(FiniteState state) const override {
    std::uint32_t link = cells_[0];
    while (link < kLeaf) link = cells_[link + 1 + state[cells_[link]]];
    return AbstractId(link - kLeaf);
  }

  std::uint32_t work() const override { return 2 + 2 * total_depth_ / leaves_.size(); }

  // The states of `state` that have one of `values` go to the next new abstract state.
  void split(AbstractId state, FiniteId variable, std::uint32_t domain_size,
             Span<FiniteValue> values);

 private:
  static constexpr std::uint32_t kLeaf = 1u << 31;

  struct Leaf {
    std::uint32_t first_link, end_link, depth;  // the cells of its parent
  };

  // The link to the root, and then the nodes. Each is a variable, and a link for each value.
  std::vector<std::uint32_t> cells_ = {kLeaf};
  std::vector<Leaf> leaves_ = {{0, 1, 0}};
  std::uint64_t total_depth_ = 0;
};

class CartesianGraph {
 public:
  struct Arc {
    SasOperatorId op;
    AbstractId state;  // at its other end
  };

  // It starts with one abstract state.
  CartesianGraph(const SasTask& task, Deadline& deadline);

  std::uint32_t size() const { return states_.size(); }
  std::size_t arc_count() const { return arc_count_; }
  AbstractId state_of(FiniteState state) const { return (*tree_)(state); }
  bool has(AbstractId state, FiniteFact fact) const { return has_bit(set_of(state), bit_of(fact)); }
  bool is_goal(AbstractId state) const { return states_[state].is_goal; }
  const std::vector<Arc>& incoming(AbstractId state) const { return states_[state].incoming; }
  const std::vector<Arc>& outgoing(AbstractId state) const { return states_[state].outgoing; }
  // The others have all their values in every abstract state.
  const std::vector<FiniteId>& split_variables() const { return split_variables_; }

  // Moves some values of a variable to a new abstract state, which it returns.
  AbstractId split(AbstractId state, FiniteId variable, Span<FiniteValue> values);
  void make_goal(AbstractId state);

  SharedAbstraction finish() &&;

 private:
  struct State {
    std::vector<Arc> incoming, outgoing;
    bool is_goal = false;
  };
  struct Split {
    FiniteId variable;
    AbstractId halves[2];  // the first has the number of the whole
  };

  std::size_t bit_of(FiniteFact fact) const { return first_bits_[fact.variable] + fact.value; }
  const Word* set_of(AbstractId state) const { return &sets_[state * words_]; }
  bool share_a_value(AbstractId a, AbstractId b, FiniteId variable) const;
  bool has_all_but(AbstractId state, Span<FiniteFact> facts, FiniteId variable) const;
  std::vector<Arc> detach(AbstractId state, std::vector<Arc> State::* side,
                          std::vector<Arc> State::* other_side);
  void add_arc(AbstractId source, SasOperatorId op, AbstractId target);
  void rewire_incoming(const Split& split, const std::vector<Arc>& arcs);
  void rewire_outgoing(const Split& split, const std::vector<Arc>& arcs);
  void connect_halves(const Split& split);

  const SasTask& task_;
  Deadline& deadline_;
  std::vector<std::uint32_t> first_bits_;  // by variable, and last the number of bits
  std::size_t words_;
  Buffer<Word> sets_;
  std::vector<State> states_;
  std::size_t arc_count_ = 0;
  std::vector<FiniteId> split_variables_;
  std::unique_ptr<RefinementTree> tree_;
  std::vector<std::uint32_t> visits_;  // by state: the last call of `detach` that has met it
  std::uint32_t detachings_ = 0;
};

}  // namespace sofai
