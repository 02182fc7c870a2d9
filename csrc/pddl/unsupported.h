// The extensions of PDDL that sofai does not read, so that each is refused by its name.
#pragma once

#include "pddl/syntax.h"

namespace sofai {

// Fails if the node is a keyword such as :observe, a section such as (:method ...), or a formula
// such as (oneof ...). An atom passes, even if its predicate has the name of such a formula.
void refuse_if_unsupported(Node node);

// The same for an item of :init, where more formulas stand for uncertainty.
void refuse_if_unsupported_in_init(Node node);

}  // namespace sofai
