// Does a plan's jobs in another order, by local search with threshold accepting (Dueck and Scheuer,
// 1990). Its moves are those of vehicle routing: to relocate a run of jobs, or to reverse one.
//
// A job ends with a step that brings about something new, such as a parcel in a truck. Steps that
// only change where something is lead up to it, and are planned anew where they no longer apply.
#pragma once

#include "search/improver.h"
#include "support/random.h"

namespace sofai {

class Resequencing : public Improver {
 public:
  explicit Resequencing(SearchContext& context);

  bool work_on(Incumbent& incumbent) override;

 private:
  struct Job {
    std::size_t first_step, end_step;  // in `current_`
    std::vector<FactId> results;
  };

  void adopt(Path path, double cost);
  std::vector<FactId> results_of(const GroundState& before, const GroundState& after) const;
  std::vector<std::uint32_t> changed_order();
  void reverse_a_run(std::vector<std::uint32_t>& order);
  void relocate_a_run(std::vector<std::uint32_t>& order);
  bool plan_in_order(const std::vector<std::uint32_t>& order, double bound);
  bool repeat(const Job& job);
  void plan_for(Span<FactId> facts);

  SearchContext& context_;
  const GroundTask& task_;
  Random random_;
  GroundState goal_;  // with only the goal's facts
  std::uint32_t seen_version_ = 0;

  Path current_;
  double current_cost_ = 0;
  std::vector<Job> jobs_;

  // The plan that is being made.
  Path path_;
  double cost_ = 0;
  GroundState state_, saved_state_;
};

}  // namespace sofai
