// Advice from a width-1 lookahead (Lipovetzky and Geffner, ECAI 2012), which needs no grounding.
//
// A breadth-first search keeps only the states that make some fact true for the first time. Facts
// that differ only in objects of one type in all places but one count as the same, and the model
// scores all of the search's jumps in one pass (Aichmüller, Ståhlberg, Funkquist and Geffner,
// 2026).
//
// A *jump* is a path that ends by meeting a goal, or in another action than the step before, as a
// walk ends in a push. It is a Hint for its first step. Its objects are those of the new fact, and
// its route is the rest of the path. Stored models depend on every detail of this.
#pragma once

#include "policy/adviser.h"

namespace sofai {

// `task` and the deadline must outlive it.
std::unique_ptr<Adviser> width_lookahead(const Task& task, const Shape& shape, Deadline& deadline);

}  // namespace sofai
