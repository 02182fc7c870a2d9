// The FF heuristic (Hoffmann and Nebel, JAIR 2001): the length or the cost of a relaxed plan, whose
// steps it prefers.
#pragma once

#include "heuristics/heuristic.h"

namespace sofai {

// `supporters` is how relaxed plans are chosen, and `measure` is how they are measured.
HeuristicFactory ff(Weighting supporters, Weighting measure);

// The same, with jumps that follow the relaxed plan in the real task.
HeuristicFactory ff_with_lookahead(Weighting supporters, Weighting measure);

}  // namespace sofai
