#include "search/policy_jumps.h"

namespace sofai {
namespace {

// A rollout cannot be interrupted by the other searches, so the first is short. Each later one may
// be twice as long, up to a few goals' worth of steps.
constexpr std::size_t kFirstRolloutSteps = 16, kMostRolloutSteps = 128;
// Where the model's first choice is wrong, the right one is nearly always among these.
constexpr std::size_t kChoices = 3;
// A search seldom backs up past more of the states that it expanded on its way.
constexpr std::size_t kMostCheckpoints = 32;

}  // namespace

PolicyJumps::PolicyJumps(const Task& task, std::shared_ptr<const Model> model,
                         const GroundTask& ground_task, Transitions& transitions,
                         Deadline& deadline)
    : task_(task),
      model_(std::move(model)),
      ground_task_(ground_task),
      transitions_(transitions),
      deadline_(deadline),
      rollout_steps_(kFirstRolloutSteps),
      simulator_(task, deadline) {}

std::vector<Path> PolicyJumps::propose(const Path& path, const GroundState& end) {
  std::vector<Path> jumps;
  if (is_broken_) return jumps;
  const Plan taken = ground_task_.plan_of(path);
  const State& state = replay(path, taken);
  const Span<ObjectId> focus = path.empty() ? Span<ObjectId>() : taken.arguments(path.size() - 1);
  try {
    if (!guide_) guide_.emplace(task_, *model_, deadline_);
    if (debt_ == 0) {
      add_rollout(state, focus, end, jumps);
    } else {
      --debt_;
    }
    add_choices(state, focus, end, jumps);
  } catch (const std::runtime_error&) {
    is_broken_ = true;  // its scores are not finite, which S1 has reported already
  }
  return jumps;
}

// A rollout costs a pass a step. One that meets more goals than any before it has earned that. Any
// other is followed by as many proposals without one, so that rollouts cannot crowd out the search.
void PolicyJumps::add_rollout(const State& state, Span<ObjectId> focus, const GroundState& end,
                              std::vector<Path>& jumps) {
  Guide::Walk walk = guide_->roll_out(state, focus, rollout_steps_);
  rollout_steps_ = std::min(2 * rollout_steps_, kMostRolloutSteps);
  debt_ = walk.steps.size();
  // A rollout that met no more goals may still be on its way to one.
  if (walk.best_length > 0) walk.steps.truncate(walk.best_length);

  GroundState reached = end;
  Path rollout;
  transitions_.follow(walk.steps, reached, rollout);
  const auto holds = [&](FactId fact) { return reached.has(fact); };
  const std::size_t goals =
      std::count_if(ground_task_.goal.begin(), ground_task_.goal.end(), holds);
  if (goals > most_goals_) {
    most_goals_ = goals;
    debt_ = 0;
  }
  // A mistake may have led into a dead end, so the search can also stop at a half, a quarter, etc.
  for (std::size_t length = rollout.size(); length > 1; length /= 2) {
    jumps.emplace_back(rollout.begin(), rollout.begin() + length);
  }
}

void PolicyJumps::add_choices(const State& state, Span<ObjectId> focus, const GroundState& end,
                              std::vector<Path>& jumps) {
  const Plan& ranked = guide_->rank(state, focus).steps;
  for (std::size_t index = 0; index < std::min(kChoices, ranked.size()); ++index) {
    Plan choice;
    choice.add(ranked, index);
    GroundState reached = end;
    transitions_.follow(choice, reached, jumps.emplace_back());
  }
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
