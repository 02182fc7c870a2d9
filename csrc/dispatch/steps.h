// What the dispatcher looks up about each step, and which steps can bring about each fact.
//
// It takes a step whole: its start, and then its end, with nothing in between. Only an envelope is
// opened by its start alone, and closed later.
#pragma once

#include "dispatch/stocks.h"

namespace sofai::dispatch {

// A fact that other steps must have brought about.
struct Need {
  FactId fact;
  bool is_consumed;  // the step changes it
};

struct Touch {
  enum Kind : std::uint8_t { kRead, kIncrease, kWrite, kHold };

  ItemId item;
  Kind kind;
  bool is_at_end;
};

// A condition that only timed literals decide.
struct TimedNeed {
  FactId fact;
  bool is_at_end;
};

struct StepFacts {
  bool is_refill() const { return refilled != kNone; }
  // A refill's levels are its variable's values times this, so that they always rise.
  double direction() const { return rate < 0 ? -1 : 1; }

  double typical_duration;
  bool has_fixed_duration;
  double cost;  // what its constant updates add to the metric
  // A variable that it changes by `rate` for each unit of its duration, as in charging. The rate is
  // negative where the variable counts what has been used.
  VariableId refilled = kNone;
  double rate = 0;
  // It may have to start in a window and wait for its end, as a step does that counts lateness.
  bool can_stretch = false;
  bool is_batch = false;  // it works on whatever is ready for it, as a kiln fires all that is in it
  bool is_envelope = false;
  bool is_repeatable = true;  // its end gives back all that its start uses up
  // Besides, it needs nothing over all, and no other step needs what it takes. It can stay open for
  // more than one errand at no one's expense, as an oven can.
  bool is_unattended = false;
};

// A comparison `weight * variable + constant >= 0`, or with kNone, any other.
struct Threshold {
  VariableId variable = kNone;
  double weight = 0, constant = 0;
};

// A step's range, as far as `limits` allow too. Those are comparisons that read ?duration, and are
// taken to be linear in it. It changes the value of ?duration.
DurationRange duration_range_within(const TimedTask& task, TimedStepId step, Span<FactId> limits,
                                    Values& values);

struct StepTable {
  StepTable(const TimedTask& task, const Structure& structure, Deadline& deadline);

  std::uint32_t size() const { return facts.size(); }
  Ids<TimedStepId> ids() const { return Ids<TimedStepId>(size()); }
  ActionId action_of(TimedStepId step) const;
  Span<ObjectId> arguments_of(TimedStepId step) const;
  // Those of the effect by which a step adds an atom.
  Span<FactId> conditions_for(TimedStepId step, FactId atom) const;
  // The value that a step leaves a variable with, if that was `before`. A refill takes as long as
  // it must to get to `wanted`. Undefined if that depends on anything else.
  double value_after(TimedStepId step, VariableId variable, double before, double wanted) const;

  const TimedTask& task;
  const Structure& structure;
  const Stocks stocks;

  // By step. Capacities are in none of these, and budgets are not touched.
  Buffer<StepFacts> facts;
  Rows<Need> needs;
  // Of an envelope: what the steps inside it must bring about before it may close.
  Rows<FactId> closing_needs;
  Rows<TimedNeed> timed_needs;
  Rows<Touch> touches;       // of the items that steps change
  Rows<ItemId> timed_items;  // that it reads or changes
  Rows<FactId> adds,
      deletes;  // the atoms that it may leave true or false; an envelope's, while open
  Rows<FactId> duration_limits;  // comparisons that read ?duration

  Rows<FactId> booked_locks;  // that it takes

  // By item. A lock is booked if no step merely reads it, and no envelope takes it.
  Buffer<bool> is_booked;

  // By fact.
  Rows<TimedStepId> providers;
  Buffer<Threshold> thresholds;
  Buffer<bool> reads_timed_item, reads_duration;

  double typical_duration = 1;  // over all steps
  double makespan_weight = 0;   // in the metric
  bool has_refills = false, has_batches = false;
};

}  // namespace sofai::dispatch
