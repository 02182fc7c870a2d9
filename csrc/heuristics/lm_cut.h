// The admissible LM-cut heuristic (Helmert and Domshlak, ICAPS 2009).
//
// Beyond STRIPS it runs on a weaker relaxation, and stays admissible. All effects of an operator
// share its one cost (Keyder, Hoffmann and Haslum, ICAPS 2012). Axioms and the negations of derived
// facts are free. An effect that adds a constant to a numeric condition counts as often as it must
// repeat (Kuroiwa, Shleyfman, Piacentini, Castro and Beck, "The LM-Cut Heuristic Family for Optimal
// Numeric Planning with Simple Conditions", JAIR 2022). Any other that can help counts once.
#pragma once

#include "heuristics/heuristic.h"

namespace sofai {

HeuristicFactory lm_cut();

}  // namespace sofai
