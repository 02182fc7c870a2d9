// Numbers that stand for precedences: the stage that a job has reached, or how many of an
// activity's predecessors are still to be done. Steps move such a number in one direction only, and
// some steps wait until it has come far enough.
#pragma once

#include "shop/needs.h"

namespace sofai::shop {

class Counters {
 public:
  Counters(const NeedIndex& needs, Deadline& deadline);

  // The activities that must come before the one with these steps, for a need on a counter to hold.
  // Nothing if it is no such need, or if precedences cannot see to it.
  std::optional<std::vector<Achievers>> predecessors_for(const Need& need,
                                                         Span<TimedStepId> own_steps) const;

 private:
  // Levels count from a variable's first value, in the direction in which it moves.
  struct Bound {
    VariableId variable;
    double level;
    bool is_lower;
  };

  // The steps that are ways to make one advance of a counter.
  struct Advance {
    Achievers achievers;
    double from;     // the level that they wait for
    bool is_pinned;  // they also need it not to be passed
    double amount;
  };

  struct Counter {
    double direction = 0;
    bool is_awaited = false, is_possible = true;
    std::vector<Advance> advances;
    FlatMap<std::uint32_t> places;  // of the advances, by what their steps have in common
  };

  std::optional<Bound> bound_of(const Need& need) const;
  void note_directions(TimedStepId step);
  void add_advances(TimedStepId step);
  void add_advance(TimedStepId step, const GroundUpdate& update, Moment moment);

  const NeedIndex& needs_;
  const TimedTask& task_;
  Deadline& deadline_;
  std::vector<Counter> counters_;  // by variable
};

}  // namespace sofai::shop
