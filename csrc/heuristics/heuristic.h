#pragma once

#include "ground/packed_states.h"
#include "model/scratch.h"

namespace sofai {

// An estimate of how far a state is from a goal. Each search has heuristics of its own.
class Heuristic {
 public:
  // It must be certain that no plan leads on from a state with this value.
  static constexpr double kDeadEnd = std::numeric_limits<double>::infinity();

  virtual ~Heuristic() = default;

  // `id` and `parent` are the search's numbers for the state and for the one it was reached from,
  // or kNone. They serve heuristics that depend on the path.
  virtual double evaluate(const GroundState& state, StateId id, StateId parent) = 0;

  // Whether an applicable operator looks helpful in the state that was evaluated last.
  virtual bool prefers(OperatorId) const { return false; }

  // Adds sequences of operators that apply in the state that was evaluated last, and that may lead
  // far towards the goal. The most promising comes first.
  virtual void add_jumps(const GroundState&, Rows<OperatorId>&) {}
};

// Searches know a heuristic only as one of these. `goal` outlives the heuristic.
using HeuristicFactory = std::function<std::unique_ptr<Heuristic>(Scratch&, Span<FactId> goal)>;

}  // namespace sofai
