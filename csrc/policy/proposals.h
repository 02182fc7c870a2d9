// A learnt policy as guidance for a search. A model that is right nine times in ten seldom solves
// a task alone, but its rollouts carry the search far, and the search mends its mistakes.
#pragma once

#include "policy/guide.h"

namespace sofai {

class Proposals {
 public:
  // The model must run on our kernel, since the search's thread cannot call into Python. No work
  // is done before the first proposal.
  Proposals(const Task& task, std::shared_ptr<const Model> model, Deadline& deadline);

  // Ways on from a state: parts of a rollout, if one is due, and then the best few steps. `focus`
  // has the arguments of the step that led there. A model that breaks down proposes nothing more.
  std::vector<Plan> from(const State& state, Span<ObjectId> focus);

 private:
  void add_rollout(const State& state, Span<ObjectId> focus, std::vector<Plan>& jumps);
  std::size_t goals_after(const State& state, const Plan& steps);

  const Task& task_;
  const std::shared_ptr<const Model> model_;
  Deadline& deadline_;
  World world_;
  std::optional<Guide> guide_;
  bool is_broken_ = false;

  std::size_t most_goals_ = 0;  // that a rollout has met
  std::size_t rollout_steps_;   // the most that the next one may take
  std::size_t debt_ = 0;        // proposals to make before the next one
};

}  // namespace sofai
