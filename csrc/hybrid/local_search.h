// Improves a script under the task's own metric. Random changes to its cues are each followed by a
// pattern search over the waits and durations (Hooke and Jeeves, JACM 1961).
#pragma once

#include "hybrid/script.h"
#include "support/random.h"

namespace sofai::hybrid {

class LocalSearch {
 public:
  using Report = std::function<void(const Script&, Score)>;

  // `report` is called with each script that is better than all before it.
  LocalSearch(Simulator& simulator, ScriptRunner& runner, Random& random, Report report);

  // Goes on from this script, once it is rid of needless cues and waits. False if it is invalid.
  bool start_from(Script script);
  bool has_script() const { return best_score_.cost < Deadline::kNever; }
  const Script& best() const { return best_; }
  // Tries one random change.
  void step();

 private:
  struct Candidate {
    Script script;
    Score score;
  };

  bool try_to_improve(Candidate& candidate, Script changed);
  bool drop_needless_cues(Candidate& candidate);
  void bring_cues_forward(Candidate& candidate);
  void tune_all(Candidate& candidate, double finest_share);
  void tune(Candidate& candidate, std::size_t place, double finest_share);
  void tune_duration(Candidate& candidate, std::size_t place, double finest_share);
  void polish(Candidate& candidate);
  void mutate(Script& script);
  double random_span(double span);
  void accept(Candidate candidate);

  Simulator& simulator_;
  ScriptRunner& runner_;
  Random& random_;
  const Report report_;
  const bool is_sooner_better_;  // whether the metric is the makespan
  Candidate current_;
  Script best_;
  Score best_score_;
  std::size_t steps_since_best_ = 0;
};

}  // namespace sofai::hybrid
