#include "ground/axioms.h"

namespace sofai {

AxiomEvaluator::AxiomEvaluator(const GroundTask& task, Deadline& deadline)
    : task_(task),
      deadline_(deadline),
      derived_mask_(deadline, words_for(task.facts.size()), 0),
      waiting_(deadline),
      body_sizes_(deadline),
      missing_(deadline),
      unconditional_heads_(deadline),
      negations_(deadline),
      pending_(deadline) {
  if (task.heads.empty()) return;
  for (const FactId fact : task.facts.ids()) {
    if (task.facts[fact].kind >= Fact::kDerived) set_bit(derived_mask_.begin(), fact);
  }
  for (std::uint32_t axiom = 0; axiom < task.heads.size(); ++axiom) {
    deadline_.tick();
    body_sizes_.push_back(task.bodies[axiom].size());
    if (task.bodies[axiom].empty()) unconditional_heads_.push_back(task.heads[axiom]);
  }
  waiting_.group(task.facts.size(), deadline_, [&](auto put) {
    for (std::uint32_t axiom = 0; axiom < task.heads.size(); ++axiom) {
      for (const FactId fact : task.bodies[axiom]) put(fact, axiom);
    }
  });
  const std::uint32_t top = *std::max_element(task.strata.begin(), task.strata.end());
  negations_.group(top + 1, deadline_, [&](auto put) {
    for (const FactId id : task.facts.ids()) {
      const Fact& fact = task.facts[id];
      if (fact.kind == Fact::kNegatedDerived) put(task.strata[fact.symbol], id);
    }
  });
}

void AxiomEvaluator::derive(GroundState& state) {
  missing_.assign(body_sizes_);
  pending_.clear();
  for (std::size_t word = 0; word < state.bits.size(); ++word) {
    state.bits[word] &= ~derived_mask_[word];
  }
  state.each_fact([&](FactId fact) { pending_.push_back(fact); });
  for (const FactId head : unconditional_heads_) make_true(head, state);
  propagate(state);
  // A stratum is complete once the negations of all lower ones have been propagated.
  for (std::uint32_t stratum = 0; stratum < negations_.size(); ++stratum) {
    deadline_.tick(negations_[stratum].size());
    for (const FactId negation : negations_[stratum]) {
      if (!state.has(task_.facts[negation].negated())) make_true(negation, state);
    }
    propagate(state);
  }
}

void AxiomEvaluator::make_true(FactId fact, GroundState& state) {
  if (state.has(fact)) return;
  state.add(fact);
  pending_.push_back(fact);
}

void AxiomEvaluator::propagate(GroundState& state) {
  while (!pending_.empty()) {
    const Span<std::uint32_t> axioms = waiting_[pending_.pop_back()];
    deadline_.tick(1 + axioms.size());
    for (const std::uint32_t axiom : axioms) {
      if (--missing_[axiom] == 0) make_true(task_.heads[axiom], state);
    }
  }
}

}  // namespace sofai
