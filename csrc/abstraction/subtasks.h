// Parts of the goal, each of which gets a Cartesian abstraction of its own (Seipp and Helmert,
// "Diverse and Additive Cartesian Abstraction Heuristics", ICAPS 2014).
#pragma once

#include "abstraction/sas_task.h"

namespace sofai {

// Every plan from every state passes through one of its goal states.
struct Subtask {
  enum Kind { kAllFacts, kAnyFact };

  Kind kind;  // of `facts`, that a goal state has
  std::vector<FiniteFact> facts;
};

// To reach a fact that cannot come before the landmark. Nothing if the landmark holds at the start,
// or if the goal can be reached without it.
std::optional<Subtask> landmark_subtask(const SasTask& task, FiniteFact landmark,
                                        Deadline& deadline);

}  // namespace sofai
