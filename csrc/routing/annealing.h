// Slack induction by string removals (Christiaens and Vanden Berghe, 2020): ruin and recreate under
// simulated annealing. It is not known when the search must end, so it cools down again and again,
// each time more slowly.
#pragma once

#include "routing/insertion.h"
#include "routing/string_removal.h"

namespace sofai::routing {

class Annealing {
 public:
  // It begins with a cheapest insertion. The problem must outlive it.
  Annealing(const Problem& problem, std::uint64_t seed, Deadline& deadline);

  // One ruin and recreate. True if `best` has changed.
  bool step();

  // The solution with the fewest missing orders, and of those the cheapest.
  const Solution& best() const { return best_; }
  // Whether runs that are long for the problem's size have stopped finding anything better.
  bool is_exhausted() const;

 private:
  void begin_run();
  double typical_arc_price() const;
  void choose_forced_orders(Span<VisitId> nearest);
  bool accepts_candidate();

  const Problem& problem_;
  Deadline& deadline_;
  Random random_;
  StringRemover remover_;
  Inserter inserter_;
  Solution current_, candidate_, best_;  // the first two differ only during a step
  double current_price_ = 0, best_cost_ = 0;
  std::vector<VehicleId> touched_;
  std::vector<OrderId> forced_;
  std::vector<double> absences_;  // by order: for how many steps it has been missing

  double run_length_ = 0, steps_left_ = 0;
  double temperature_ = 0, cooling_ = 1;
  bool is_run_hot_ = false;
  int fruitless_runs_ = 0;
  bool has_optional_orders_ = false;
};

}  // namespace sofai::routing
