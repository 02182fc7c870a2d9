// Follows a relaxed plan in the real task for as long as it works, to reach a far state in one jump
// (Vidal, "A Lookahead Strategy for Heuristic Search Planning", ICAPS 2004).
#pragma once

#include "ground/transitions.h"
#include "relaxation/relaxed_planner.h"

namespace sofai {

class Lookahead {
 public:
  Lookahead(const Relaxation& relaxation, Transitions& transitions, Deadline& deadline);

  // Returns the operators that were applied. It stops where the goal holds. Valid until the next
  // call.
  Span<OperatorId> follow(const GroundState& start, Span<RelaxedStep> steps, Span<FactId> goal);

  // How many of those operators it took to meet one more goal, or 0.
  std::size_t steps_to_first_goal() const { return steps_to_first_goal_; }

 private:
  struct Need {
    std::uint32_t step, next;
  };

  bool take_harmless_steps();
  bool take_first_step();
  bool take_substitute();
  bool take(RelaxedStep& step);
  void take_steps_on_the_way();
  bool apply(OperatorId op);
  bool is_served(const RelaxedStep& step) const;
  bool is_applicable(OperatorId op) const;
  bool disables_another_step(OperatorId op, const RelaxedStep& step) const;

  const Relaxation& graph_;
  const GroundTask& task_;
  Transitions& transitions_;
  Deadline& deadline_;
  GroundState state_;
  Span<FactId> goal_;
  std::size_t first_goal_count_ = 0, steps_to_first_goal_ = 0;
  bool is_at_goal_ = false;
  Buffer<OperatorId> path_;
  Buffer<RelaxedStep> steps_;                 // with the repetitions that are left
  Buffer<std::uint32_t> pending_;             // the steps that have some left
  Buffer<std::uint32_t, FactId> first_need_;  // a list of the steps that need a fact
  Buffer<Need> needs_;
};

}  // namespace sofai
