// Meets the goals one at a time and layer by layer, each by means-ends analysis. It keeps a single
// state, so it takes only a few evaluations for each goal. Where it is stuck, it tries another
// goal, then takes back some of those that it has met, and at last starts again.
#pragma once

#include "search/goal_layers.h"
#include "search/means_ends.h"
#include "search/search.h"

namespace sofai {

class GoalStack : public Search {
 public:
  explicit GoalStack(Scratch& scratch);

  Outcome step() override;
  Path path() const override { return walker_.path(); }
  std::uint32_t fewest_open_goals() const override { return fewest_open_goals_; }
  bool is_on_course() const override { return attempts_ == 0; }

 private:
  struct SoughtGoal {
    FactId fact;
    std::size_t first_step;
  };

  void work_on_goal();
  bool begin_next_goal();
  std::vector<FactId> candidates_in(const std::vector<FactId>& layer) const;
  FactId choose_among(const std::vector<FactId>& goals);
  void jump_back();
  void restart();

  Scratch& scratch_;
  const GoalLayers layers_;
  MeansEnds walker_;
  Random random_;
  std::vector<SoughtGoal> sought_;  // in order; all but the last were met
  std::vector<FactId> postponed_;   // they failed, and wait until another goal is met
  Buffer<std::uint32_t, FactId> failures_;
  std::size_t attempts_ = 0;
  std::size_t most_sought_ = 0, back_jumps_ = 0;  // of this attempt, and since that record
  std::uint32_t fewest_open_goals_ = kNone;
};

}  // namespace sofai
