// The kinds of id in a ground task, its relaxation and its searches.
#pragma once

#include "support/id.h"

namespace sofai {

struct NodeKind {};
struct FactKind : NodeKind {};

// A node of the relaxation: a fact, or else a numeric subgoal that is not a fact.
using NodeId = Id<NodeKind>;
using FactId = Id<FactKind>;
using OperatorId = Id<struct OperatorKind>;  // a ground action
using EffectId = Id<struct EffectKind>;
using VariableId = Id<struct VariableKind>;
using StateId = Id<struct StateKind>;
using RelaxedId = Id<struct RelaxedKind>;  // an operator of the relaxation
using LandmarkId = Id<struct LandmarkKind>;

// The state that a search meets first.
constexpr StateId kStartState(0);

}  // namespace sofai
