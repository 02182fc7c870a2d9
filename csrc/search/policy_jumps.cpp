#include "search/policy_jumps.h"

namespace sofai {
namespace {

// A search seldom backs up past more of the states that it expanded on its way.
constexpr std::size_t kMostCheckpoints = 32;

}  // namespace

PolicyJumps::PolicyJumps(const Task& task, std::shared_ptr<const Model> model,
                         const GroundTask& ground_task, Transitions& transitions,
                         Deadline& deadline)
    : task_(task),
      ground_task_(ground_task),
      transitions_(transitions),
      deadline_(deadline),
      proposals_(task, std::move(model), deadline),
      simulator_(task, deadline) {}

std::vector<Path> PolicyJumps::propose(const Path& path, const GroundState& end) {
  std::vector<Path> jumps;
  const Plan taken = ground_task_.plan_of(path);
  const State& state = replay(path, taken);
  const Span<ObjectId> focus = path.empty() ? Span<ObjectId>() : taken.arguments(path.size() - 1);
  for (const Plan& steps : proposals_.from(state, focus)) {
    GroundState reached = end;
    transitions_.follow(steps, reached, jumps.emplace_back());
  }
  return jumps;
}

// A ground state lacks the facts that have no bearing on the goal, and the model reads them all.
const State& PolicyJumps::replay(const Path& path, const Plan& steps) {
  deadline_.tick(path.size());
  const auto fork =
      std::mismatch(path.begin(), path.end(), latest_path_.begin(), latest_path_.end());
  const std::size_t shared_steps = fork.first - path.begin();
  latest_path_ = path;
  while (!checkpoints_.empty() && checkpoints_.back().depth > shared_steps) checkpoints_.pop_back();

  Checkpoint reached = checkpoints_.empty() ? Checkpoint{0, task_.initial} : checkpoints_.back();
  for (State next; reached.depth < steps.size(); ++reached.depth) {
    simulator_.enter(reached.state);
    simulator_.apply(steps, reached.depth, next);
    std::swap(reached.state, next);
  }
  if (checkpoints_.size() == kMostCheckpoints) checkpoints_.pop_front();
  return checkpoints_.emplace_back(std::move(reached)).state;
}

}  // namespace sofai
