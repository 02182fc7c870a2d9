// Repairs a timed plan whose steps no longer do: an order has come in, a robot has broken down, or
// a delay has put a deadline out of reach. The errands that still work stay with their robots and
// in their order. Each order that lacks errands is inserted where it costs least (Solomon, 1987).
#pragma once

#include "dispatch/roster.h"

namespace sofai::dispatch {

struct RepairedPlan {
  TimedPlan plan;  // with nominal times
  std::size_t orders_inserted;
};

// While the plan ends after `due_by`, the order that ends last is inserted again, as long as that
// gains. Of equally cheap plans, it gives the one with the fewest steps that `old` lacks. When the
// deadline passes, it gives the best so far. Nothing if no plan that it has tried meets all goals.
std::optional<RepairedPlan> repair_plan(const TimedModel& model, const TimedPlan& old,
                                        double due_by, Deadline& deadline);

}  // namespace sofai::dispatch
