// Two A* searches that share the work: a quick one with the abstractions alone, and one that adds
// LM-cut. The one that has raised its bound for less work gets nearly all of it. In between, the
// abstractions grow, in rounds that keep step with the searches.
#pragma once

#include "optimal/astar.h"

namespace sofai {

class AStarRace : public ProvingSearch {
 public:
  // Unless `scratch` has the mutexes, there are no abstractions, and only LM-cut runs.
  explicit AStarRace(Scratch& scratch);

  Outcome step() override;
  Path path() const override { return path_; }

 private:
  struct Runner {
    // How much work it had done when it got to a bound, or beyond it.
    double work_to_reach(double bound) const;
    double work_to_pass(double bound) const;

    std::optional<AStar> search;
    double work = 0;
    std::map<double, double> milestones;  // the work at which it reached each bound
  };

  double quick_share() const;
  Outcome run_next();
  Outcome run(Runner& runner);
  void strengthen();

  Scratch& scratch_;
  PrunedSpace space_;
  std::optional<AbstractionHeuristic> abstractions_;
  Runner quick_, thorough_;
  double quick_credit_ = 0;  // the work that it is owed
  double round_work_, next_round_ = Deadline::kNever;
  double patience_ = 1;  // the work of searching after a round, over the work of that round
  Random random_;
  Path path_;
};

}  // namespace sofai
