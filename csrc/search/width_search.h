// Best-first width search, BFWS(f5) (Lipovetzky and Geffner, AAAI 2017). It takes the most novel
// states first, and among those the ones with the fewest open goals. Novelty is measured among
// states with as many open goals, which have reached as many facts of the last relaxed plan. That
// plan is made only where a goal was met, so a state costs far less here than under FF.
#pragma once

#include "heuristics/novelty.h"
#include "search/search.h"
#include "search/search_space.h"
#include "support/random.h"

namespace sofai {

class WidthSearch : public Search {
 public:
  explicit WidthSearch(Scratch& scratch);

  Outcome step() override;
  Path path() const override { return tree_.path_to(found_); }
  std::uint32_t fewest_open_goals() const override { return fewest_open_goals_; }

 private:
  struct Progress {
    std::uint32_t open_goals;
    std::uint32_t reached;    // facts of the last relaxed plan
    std::uint32_t unreached;  // the others, as a row of `unreached_`
  };

  struct Entry {
    bool operator<(const Entry& other) const { return key > other.key; }  // the lowest on top

    std::uint64_t key;
    Edge edge;
  };

  Outcome visit(const Edge& edge);
  std::optional<Progress> progress_after(StateId parent);
  void expand(StateId id);
  std::uint32_t open_goals(const GroundState& state) const;

  Scratch& scratch_;
  Deadline& deadline_;
  SearchSpace tree_;
  Novelty novelty_;
  Buffer<Progress, StateId> progress_;
  Rows<FactId> unreached_;
  Heap<Entry> open_;
  Random random_;
  Buffer<Word> goal_bits_, unreached_bits_;
  Buffer<FactId> facts_;
  Buffer<OperatorId> applicable_;
  GroundState state_, successor_;
  std::uint32_t pushes_ = 0;
  StateId found_ = kNone;
  std::uint32_t fewest_open_goals_ = kNone;
};

}  // namespace sofai
