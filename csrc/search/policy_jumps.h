// A learnt policy as guidance for a search. A model that is right nine times in ten seldom solves
// a task alone, but its rollouts carry the search far, and the search mends its mistakes.
#pragma once

#include <deque>

#include "ground/transitions.h"
#include "policy/guide.h"

namespace sofai {

class PolicyJumps {
 public:
  // The model must run on our kernel, since the search's thread cannot call into Python. No work
  // is done before the first proposal.
  PolicyJumps(const Task& task, std::shared_ptr<const Model> model, const GroundTask& ground_task,
              Transitions& transitions, Deadline& deadline);

  // Ways on from `end`, the state that `path` leads to: parts of a rollout, if one is due, and then
  // the best few steps. A model that breaks down proposes nothing more.
  std::vector<Path> propose(const Path& path, const GroundState& end);

 private:
  // The whole state after the first `depth` steps of the latest path.
  struct Checkpoint {
    std::size_t depth;
    State state;
  };

  void add_rollout(const State& state, Span<ObjectId> focus, const GroundState& end,
                   std::vector<Path>& jumps);
  void add_choices(const State& state, Span<ObjectId> focus, const GroundState& end,
                   std::vector<Path>& jumps);
  const State& replay(const Path& path, const Plan& steps);

  const Task& task_;
  const std::shared_ptr<const Model> model_;
  const GroundTask& ground_task_;
  Transitions& transitions_;
  Deadline& deadline_;
  std::optional<Guide> guide_;
  bool is_broken_ = false;

  std::size_t most_goals_ = 0;  // that a rollout has met
  std::size_t rollout_steps_;   // the most that the next one may take
  std::size_t debt_ = 0;        // proposals to make before the next one

  Successors simulator_;
  Path latest_path_;
  std::deque<Checkpoint> checkpoints_;
};

}  // namespace sofai
