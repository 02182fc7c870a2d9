// A plan as a list of cues, each of which waits for a while and then until its move can be made.
// So a change to one cue leaves the later ones meaningful, and they find their own times again.
#pragma once

#include "hybrid/simulator.h"

namespace sofai::hybrid {

struct Cue {
  bool operator==(const Cue& other) const { return move == other.move && wait == other.wait; }

  Move move;
  double wait = 0;  // since the cue before
};

// Steps that are still open after the last cue end as soon as they can.
using Script = std::vector<Cue>;

// Of two plans that cost the same, the shorter one is better, and then the earlier one.
struct Score {
  bool operator<(const Score& other) const;

  double cost = Deadline::kNever;
  std::size_t length = 0;
  double sum_of_times = 0;
  double cost_of_length = 0;  // what a step must gain to be worth taking
};

// Runs scripts. It keeps the states along one of them, so that a variant costs only what differs.
class ScriptRunner {
 public:
  ScriptRunner(Simulator& simulator, Snapshot first) : simulator_(simulator), states_{first} {}

  // Nothing if the plan is invalid. Cues whose moves can never be made are taken out.
  std::optional<Score> run(Script& script);
  void keep_states_of(const Script& script);
  // The state after a script, which must be the start of one that `run` has accepted.
  Snapshot state_after(const Script& script);
  // Whether the move can be made at once in place of this cue of the kept script.
  bool fits_before(std::size_t place, const Move& move);

  // The script must be one that `run` has accepted.
  TimedPlan plan_of(const Script& script);

 private:
  std::size_t shared_length(const Script& script) const;
  bool wait_for(const Cue& cue);

  Simulator& simulator_;
  Script kept_;
  std::vector<Snapshot> states_;  // before each of its cues, and after the last
};

bool minimizes_makespan(const Task& task);

Script script_of(const TimedPlan& plan, Simulator& simulator);

}  // namespace sofai::hybrid
