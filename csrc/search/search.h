#pragma once

#include "search/context.h"

namespace sofai {

// A search that runs in small steps, so that several can take turns.
class Search {
 public:
  enum Outcome {
    kSearching,
    kFound,      // more steps may find other paths
    kExhausted,  // there is no other path within the bound
    kGaveUp,     // which proves nothing
  };

  virtual ~Search() = default;
  virtual Outcome step() = 0;
  // From the search's start to its goal, after kFound.
  virtual Path path() const = 0;
  // Of any state so far, or kNone if the search does not count them.
  virtual std::uint32_t fewest_open_goals() const { return kNone; }
  // Whether it is heading straight for the goal, with no setback so far.
  virtual bool is_on_course() const { return false; }

  // Takes steps until it has an outcome, or has done about `work` ticks.
  Outcome run(const SearchContext& context, double work) {
    const double end = context.work() + work;
    Outcome outcome;
    do {
      outcome = step();
    } while (outcome == kSearching && context.work() < end);
    return outcome;
  }
};

}  // namespace sofai
