// Finite-domain variables (Helmert, "Concise Finite-Domain Representations for PDDL Planning
// Tasks", AIJ 2009). Each stands for a group of facts of which at most one holds in any state of a
// plan. Every fact that effects set is in one group.
#pragma once

#include "ground/mutexes.h"

namespace sofai {

using FiniteId = Id<struct FiniteKind>;  // a finite-domain variable

// A variable's facts are its values from 1 on.
using FiniteValue = std::uint32_t;
constexpr FiniteValue kNoFact = 0;

// A value for each variable.
using FiniteState = Span<FiniteValue>;

struct FiniteFact {
  FiniteId variable;
  FiniteValue value;
};

class FiniteVariables {
 public:
  // A variable for each fact.
  FiniteVariables(const GroundTask& task, Deadline& deadline);
  // Few and large variables. What an operator's unconditional effect leaves in one of them does not
  // depend on the state, unless it leaves the variable as it was.
  FiniteVariables(const GroundTask& task, const Mutexes& mutexes, Deadline& deadline);

  std::uint32_t size() const { return groups_.size(); }
  Ids<FiniteId> ids() const { return groups_.ids(); }
  Span<FactId> facts(FiniteId variable) const { return groups_[variable]; }
  std::uint32_t domain_size(FiniteId variable) const { return groups_[variable].size() + 1; }

  FactId fact(FiniteFact which) const { return groups_[which.variable][which.value - 1]; }
  // The variable is kNone for a comparison or a derived fact.
  FiniteFact operator[](FactId fact) const { return finite_facts_[fact]; }

 private:
  void add(Span<FactId> group);
  void add_single_facts(const GroundTask& task, Deadline& deadline);

  Rows<FactId, FiniteId> groups_;
  Buffer<FiniteFact, FactId> finite_facts_;
};

}  // namespace sofai
