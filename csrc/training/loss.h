#pragma once

#include "labels/examples.h"
#include "policy/scorer.h"

namespace sofai {

// The loss of one state, whose gradient it writes for each kind of move. It ranks the whole set of
// optimal moves above the others, and dead ends far below. Where the labels are exact, each output
// is also trained as a probability.
double loss_of(Span<Score> scores, Span<Label> labels, bool is_exact, std::vector<Score>& gradient);

}  // namespace sofai
