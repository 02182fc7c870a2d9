// Means-ends analysis, as in STRIPS (Fikes and Nilsson, AIJ 1971), where relaxed plans choose the
// means.
//
// It seeks one fact at a time. If that fact's relaxed plan works as it stands, it is followed. If
// not, the conditions of its last step are sought first. Relaxed plans leave out the steps that
// would undo what is already met, so a key is not put down on the way to its lock.
#pragma once

#include "model/scratch.h"
#include "support/random.h"

namespace sofai {

// It extends one path from `start`, for one goal after another.
class MeansEnds {
 public:
  enum Progress { kWorking, kMet, kFailed };

  MeansEnds(Scratch& scratch, const GroundState& start, bool is_reversible = false);

  const GroundState& state() const { return state_; }
  Path path() const { return {path_.begin(), path_.end()}; }
  std::size_t length() const { return path_.size(); }
  void go_back_to(std::size_t length);
  // The path begins anew at the present state.
  void start_here();

  // No step for the next goal will delete these facts.
  void keep(Span<FactId> facts);
  // Whether `wanted` of the facts are within reach then. It gives `cost_of` its values.
  bool explore(Span<FactId> facts, std::size_t wanted);
  std::uint32_t cost_of(FactId fact) const { return planner_.costs[fact].cost; }

  // `explore` must have come first. If it `varies`, some means
  // are not the cheapest.
  void begin(FactId goal, bool varies);
  bool is_busy() const { return !stack_.empty(); }
  // A goal that has failed leaves no steps.
  Progress work();
  // Stops work on the goal, and leaves its steps so far.
  void drop_goal() { stack_.clear(); }

 private:
  // The facts that must hold together, so that `means` can bring about `purpose`.
  struct Frame {
    std::vector<FactId> facts;  // the dearest first
    FactId purpose;
    RelaxedId means;             // kNone for the goal itself
    std::size_t protected_size;  // of `protected_`, without this frame's own
    std::size_t first_step;      // of `path_`
    std::vector<FactId> sought = {};
    bool is_reordered = false;
  };

  Progress work_on_top_frame();
  void complete_top_frame();
  void give_up_top_frame();
  bool seek(FactId fact);
  void protect_what_is_met(FactId sought);
  void push_frame_for(FactId fact);
  bool find_relaxed_plan(FactId fact);
  bool is_relaxed_plan_allowed() const;
  bool follow_relaxed_plan(FactId fact);
  void protect_if_possible(FactId kept, FactId sought);
  void protect(FactId fact);
  void protect_only_first(std::size_t count);

  Scratch& scratch_;
  const GroundTask& task_;
  Deadline& deadline_;
  RelaxedPlanner& planner_;
  Random random_;
  Rows<RelaxedId, FactId> deleters_;

  const bool is_reversible_;
  GroundState start_, state_, trial_;
  Buffer<OperatorId> path_;
  std::vector<Frame> stack_;
  Buffer<FactId> protected_;                   // no step may delete these
  Buffer<std::uint32_t, FactId> protections_;  // how often a fact is in `protected_`
  Buffer<RelaxedId> failed_means_, left_out_;
  bool is_explored_ = false;  // whether the planner's costs are for `state_`
  bool varies_ = false;
  std::size_t tries_ = 0;  // for this goal, in all frames
  double most_tries_;
};

}  // namespace sofai
