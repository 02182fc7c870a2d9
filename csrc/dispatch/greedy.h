// Builds a roster as a dispatcher would: again and again, it takes the key step that a rule ranks
// first, such as the one that can be done soonest.
#pragma once

#include "dispatch/roster.h"

namespace sofai::dispatch {

struct DispatchRule {
  Taste taste;
  double brevity = 0;      // the weight of the key step's own duration
  double urgency = 0;      // the weight of an order's deadline
  double persistence = 0;  // in typical steps: the head start of an order that has been begun
  double patience = 0;     // the further weight of a batch's duration, so that it fills up first
  double greed = 0;        // in typical steps: the head start of an order with the mean reward
  // It takes no key step that leaves another goal out of reach, such as being home before dark.
  bool looks_home = false;
  // By goal, in typical steps. Those that have failed before get a head start (Joslin and Clements,
  // 1999).
  std::vector<double> head_starts;
};

// It stops where no key step can be taken, so some goals may be left open.
void dispatch_greedily(Roster& roster, const DispatchRule& rule, Deadline& deadline);

}  // namespace sofai::dispatch
