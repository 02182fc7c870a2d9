// The proposals of a learnt policy, as jumps for a search in the ground task.
#pragma once

#include <deque>

#include "ground/transitions.h"
#include "policy/proposals.h"

namespace sofai {

class PolicyJumps {
 public:
  PolicyJumps(const Task& task, std::shared_ptr<const Model> model, const GroundTask& ground_task,
              Transitions& transitions, Deadline& deadline);

  // Ways on from `end`, the state that `path` leads to.
  std::vector<Path> propose(const Path& path, const GroundState& end);

 private:
  // The whole state after the first `depth` steps of the latest path.
  struct Checkpoint {
    std::size_t depth;
    State state;
  };

  const State& replay(const Path& path, const Plan& steps);

  const Task& task_;
  const GroundTask& ground_task_;
  Transitions& transitions_;
  Deadline& deadline_;
  Proposals proposals_;
  Successors simulator_;
  Path latest_path_;
  std::deque<Checkpoint> checkpoints_;
};

}  // namespace sofai
