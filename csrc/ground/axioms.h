#pragma once

#include "ground/ground_task.h"

namespace sofai {

// Works out a state's derived facts and their negations, by counting down each axiom's body.
class AxiomEvaluator {
 public:
  AxiomEvaluator(const GroundTask& task, Deadline& deadline);

  void evaluate(GroundState& state) {
    if (!task_.heads.empty()) derive(state);
  }

 private:
  void derive(GroundState& state);
  void make_true(FactId fact, GroundState& state);
  void propagate(GroundState& state);

  const GroundTask& task_;
  Deadline& deadline_;
  Buffer<Word> derived_mask_;
  Rows<std::uint32_t, FactId> waiting_;  // the axioms with a fact in their bodies
  Buffer<std::uint32_t> body_sizes_, missing_;
  Buffer<FactId> unconditional_heads_;
  Rows<FactId> negations_;  // by the stratum of what they negate
  Buffer<FactId> pending_;
};

}  // namespace sofai
