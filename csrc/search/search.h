#pragma once

#include "model/scratch.h"

namespace sofai {

// A search that runs in small steps, so that whoever drives it can look at it in between.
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
};

}  // namespace sofai
