// The admissible LM-cut heuristic (Helmert and Domshlak, ICAPS 2009).
//
// Beyond STRIPS it runs on a weaker relaxation, and stays admissible. All effects of an operator
// share its one cost (Keyder, Hoffmann and Haslum, ICAPS 2012). Axioms and the negations of derived
// facts are free. A numeric condition is met by one application of any effect that can help it.
#pragma once

#include "heuristics/heuristic.h"

namespace sofai {

HeuristicFactory lm_cut();

}  // namespace sofai
