// Goes through a timed plan in the order of its times, which may be out of date, and finds an order
// of its happenings for the task as it is now. A running step that is late and a timed literal that
// has moved still come before the steps that count on them.
#pragma once

#include "execution/temporal_network.h"
#include "validate/timed_plan.h"

namespace sofai {

struct Rehearsal {
  std::vector<Event> order;  // with the plan's own times, where it has been moved up
  // By step. The shortest is the old duration, or the nearest that the domain now allows.
  std::vector<TemporalNetwork::Length> lengths;
  std::vector<bool> is_left_out;
  // Conditions, goals and constraints that fail, other than those which timed literals alone
  // decide.
  std::size_t faults = 0;
};

// What is known of a plan's order.
struct OldTimes {
  Span<Timing> timings;
  std::vector<bool> is_left_out;
  // By running step: where its end lies among those times. Without these, each is where it now is.
  std::vector<double> running_ends = {};
  bool is_order_right = false;  // nothing needs to be moved up
  double done_until = -1;       // a step that was to start by then is left out unless it applies
};

// The steps of one plan, with what they touch. It belongs to one thread.
class PlanInTask {
 public:
  // All must outlive it.
  PlanInTask(const Task& task, const Plan& steps, Deadline& deadline);

  // The events as the times have them.
  std::vector<Event> events(const OldTimes& times) const;
  Rehearsal rehearse(const OldTimes& times);
  TemporalNetwork network(Span<Event> order, Span<TemporalNetwork::Length> lengths);

  const Task& task;
  const Plan& steps;

 private:
  class Rehearser;

  const Footprint& footprint_of(std::uint32_t step);

  Deadline& deadline_;
  TimedFootprints footprints_;
  std::vector<Footprint> by_step_;  // with the running steps last
  std::vector<bool> has_footprint_;
  const std::vector<bool> is_changed_by_actions_;  // by symbol
};

}  // namespace sofai
