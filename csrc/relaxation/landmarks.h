// Facts that every plan must pass through, found by propagating labels through the relaxation (Zhu
// and Givan, ICAPS 2003 Doctoral Consortium; Keyder, Richter and Helmert, ECAI 2010).
#pragma once

#include "relaxation/relaxed_planner.h"

namespace sofai {

struct Landmarks {
  // `planner` must hold a plan from `start` to the task's goal.
  Landmarks(const Relaxation& relaxation, const RelaxedPlanner& planner, const GroundState& start,
            Deadline& deadline);

  std::uint32_t size() const { return facts.size(); }
  Ids<LandmarkId> ids() const { return facts.ids(); }
  // The set of those that must hold at some time before it, and itself.
  const Word* earlier(LandmarkId landmark) const { return &earlier_sets[landmark * words]; }

  Buffer<FactId, LandmarkId> facts;
  Buffer<LandmarkId, FactId> landmark_of;  // or kNone
  Buffer<Word> is_landmark;                // a set of facts
  std::size_t words = 0;                   // in a set of landmarks
  Buffer<Word> goals, earlier_sets;
  // Those that must hold in the very state from which a landmark is first reached.
  Rows<LandmarkId, LandmarkId> prerequisites;
};

}  // namespace sofai
