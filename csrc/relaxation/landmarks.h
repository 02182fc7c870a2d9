// Facts that every plan must pass through, found by propagating labels through the relaxation (Zhu
// and Givan, ICAPS 2003 Doctoral Consortium; Keyder, Richter and Helmert, ECAI 2010).
#pragma once

#include "relaxation/relaxed_planner.h"

namespace sofai {

using LandmarkId = std::uint32_t;

struct Landmarks {
  // `planner` must hold a plan from `start` to the task's goal.
  Landmarks(const Relaxation& relaxation, const RelaxedPlanner& planner, const GroundState& start,
            Deadline& deadline);

  std::uint32_t size() const { return facts.size(); }
  // The set of those that must hold at some time before it, and itself.
  const Word* earlier(LandmarkId landmark) const { return &earlier_sets[landmark * words]; }

  Buffer<FactId> facts;
  Buffer<LandmarkId> landmark_of;  // by fact, or kNone
  Buffer<Word> is_landmark;        // a set of facts
  std::size_t words = 0;           // in a set of landmarks
  Buffer<Word> goals, earlier_sets;
  // By landmark: those that must hold in the very state from which it is first reached.
  Rows<LandmarkId> prerequisites;
};

}  // namespace sofai
