// Structural symmetries (Shleyfman, Katz, Helmert, Sievers and Wehrle, AAAI 2015): permutations of
// the facts that keep the operators, their costs, the goal and the mutexes. States that one maps to
// each other are equally far from the goal, so a search needs only one of them (Domshlak, Katz and
// Shleyfman, "Symmetry Breaking in Deterministic Planning as Forward Search: Orbit Space Search
// Algorithm", 2015).
//
// No symmetry moves a fact that an axiom, a comparison, or an operator with conditional or numeric
// effects mentions.
#pragma once

#include "ground/mutexes.h"
#include "pruning/automorphisms.h"

namespace sofai {

class Symmetries {
 public:
  // It looks for about `work` ticks.
  Symmetries(const GroundTask& task, const Mutexes& mutexes, double work, Deadline& deadline);

  std::uint32_t generator_count() const { return generators_.size(); }

  // Applies generators for as long as one makes the state lexicographically greater. It begins with
  // those that move a fact of the effect that led to the state. True if it changed the state.
  // `origins` is permuted along with the state, if it is given.
  bool canonicalise(GroundState& state, Ids<EffectId> effects, PointPermutation* origins = nullptr);

  // Leaves out each operator that a generator maps to an earlier one of the list, if that generator
  // leaves the state as it is. The two lead to symmetric states.
  void prune(const GroundState& state, Buffer<OperatorId>& applicable);

  // The operator that a symmetry makes of another.
  OperatorId image_of(OperatorId op, const PointPermutation& image);

 private:
  struct Move {
    FactId to, from;
  };

  // That a generator maps an operator to an earlier one.
  struct Twin {
    OperatorId op, earlier;
    std::uint32_t generator;
  };

  ColouredGraph make_graph() const;
  Span<std::uint32_t> signature_of(OperatorId op, const PointPermutation& image);
  bool is_symmetry(const ColouredGraph& graph, const PointPermutation& image, Buffer<Twin>& twins);
  void add_generator(const PointPermutation& image);
  void queue_movers(FactId fact);
  const Move* first_change(Span<Move> moves, const GroundState& state) const;
  void apply(Span<Move> moves, GroundState& state);

  const GroundTask& task_;
  const Mutexes& mutexes_;
  Deadline& deadline_;
  Interner<std::uint32_t> signatures_;  // of the STRIPS operators
  Buffer<OperatorId> operators_;        // by signature
  Rows<Move> generators_;               // each in the order of `to`
  Rows<std::uint32_t, FactId> movers_;  // generators
  Rows<Twin, OperatorId> twins_;

  Buffer<std::uint32_t> signature_, queue_;
  Buffer<bool> is_queued_;
  Buffer<FactId> flipped_;
  Buffer<bool, OperatorId> is_listed_;
  Buffer<std::optional<bool>> keeps_state_;  // by generator
};

}  // namespace sofai
