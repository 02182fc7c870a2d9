// Plans a temporal task as a dispatcher would, and then improves the plan by simulated annealing on
// its list of errands, under the task's own metric. It is quick on fleets and workshops, and it may
// find nothing where goals get in each other's way.
#pragma once

#include "dispatch/changes.h"
#include "dispatch/greedy.h"
#include "dispatch/interleaving.h"

namespace sofai::dispatch {

class Dispatcher {
 public:
  Dispatcher(const TimedModel& model, std::uint64_t seed, Deadline& deadline);

  // Tries one dispatching rule, or one change.
  void step();
  // Of the best plan so far, or infinity.
  double best_cost() const { return best_cost_; }
  // That plan, once.
  std::optional<TimedPlan> take_plan() { return std::exchange(best_plan_, std::nullopt); }
  // Forgets that plan's cost, since the validator has not accepted it.
  void disown_plan(double accepted_cost) { best_cost_ = accepted_cost; }
  std::size_t rules_tried() const { return rules_tried_; }

 private:
  struct Attempt {
    bool is_better_than(const Attempt& other, double allowance = 0) const {
      if (missed.size() != other.missed.size()) return missed.size() < other.missed.size();
      return score < other.score + allowance;
    }

    Errands errands;
    std::vector<GoalNumber> missed;
    double score = Deadline::kNever;  // the cost, and a little for the errands that end late
  };

  void try_rule();
  DispatchRule next_rule();
  void try_change();
  double absences_of(const Attempt& attempt) const;
  double temperature();
  std::optional<Attempt> carry_out(Errands errands, std::size_t most_missed);
  double score_of(const Errands& errands, double cost) const;
  void adopt(Attempt attempt);

  Deadline& deadline_;
  Random random_;
  const StepTable table_;
  Roster roster_;
  Interleaving interleaving_;
  Changes changes_;
  double cost_weight_, cost_unit_;

  std::size_t rules_tried_ = 0;
  std::vector<double> head_starts_;
  bool has_missed_home_;  // some rule has left a goal open that is no order, or is likely to
  std::vector<double> absences_;  // by goal: for how many changes it has been missed
  double work_on_rules_ = 0, work_on_changes_ = 0;
  std::optional<Attempt> current_, best_;
  double round_length_ = 0, left_in_round_ = 0;

  double best_cost_ = Deadline::kNever;
  bool has_plan_ = false;
  std::optional<TimedPlan> best_plan_;
};

}  // namespace sofai::dispatch
