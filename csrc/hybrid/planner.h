// Plans for a temporal task by simulating it, which suits any task that the validator can judge.
// Forward searches, each with more work and other waits, take turns with the local search and
// with short searches that keep the start of the best plan.
#pragma once

#include "hybrid/forward_search.h"
#include "hybrid/local_search.h"
#include "support/fiber.h"
#include "support/memory.h"

namespace sofai::hybrid {

// It works on a fiber, by a clock of ticks. So a pause loses nothing, and changes nothing.
class Planner {
 public:
  enum Status { kSearching, kOutOfMemory, kNothingLeft };

  struct Found {
    TimedPlan plan;
    double value;
  };

  // The task must outlive it.
  Planner(const Task& task, std::shared_ptr<MemoryBudget> memory, std::uint64_t seed);
  ~Planner();

  // Works until it has a plan that is cheaper than all that it has given or been offered, or until
  // it ends or the time is up. The plan has passed `strictest_verdict`. With one in hand, it may
  // take until `latest` to rid it of needless steps.
  std::optional<Found> run(Deadline& deadline, Deadline& latest);
  // A valid plan, as the cost to beat and as a start for the local search.
  void offer(const TimedPlan& plan, double value);

  Status status() const { return status_; }
  std::size_t expansions() const { return expansions_; }
  std::int64_t ticks() const { return clock_.ticks(); }

 private:
  struct Parts;

  void work();
  void take_turns(Parts& parts);
  ForwardSearch::Status search(Parts& parts, const SearchOptions& options, Script start,
                               double work);
  void search_again_from_midway(Parts& parts, std::size_t round, double work);
  SearchOptions options_for(Parts& parts, std::size_t round);
  void improve(Parts& parts, double work);
  void consider(Parts& parts, const Script& script, Score score);

  const Task& task_;
  const std::shared_ptr<MemoryBudget> memory_;
  const std::uint64_t seed_;
  Deadline clock_;
  std::int64_t next_pause_ = 0;
  std::unique_ptr<Fiber> fiber_;

  Status status_ = kSearching;
  std::size_t expansions_ = 0;
  double cost_to_beat_ = Deadline::kNever;
  std::optional<Found> news_;
  std::int64_t polishing_until_ = 0;  // in ticks
  std::optional<TimedPlan> offered_;
};

}  // namespace sofai::hybrid
