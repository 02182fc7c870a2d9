#include "policy/proposals.h"

namespace sofai {
namespace {

// A rollout cannot be interrupted by the other searches, so the first is short. Each later one may
// be twice as long, up to a few goals' worth of steps.
constexpr std::size_t kFirstRolloutSteps = 16, kMostRolloutSteps = 128;
// Where the model's first choice is wrong, the right one is nearly always among these.
constexpr std::size_t kProposedChoices = 3;

}  // namespace

Proposals::Proposals(const Task& task, std::shared_ptr<const Model> model, Deadline& deadline)
    : task_(task),
      model_(std::move(model)),
      deadline_(deadline),
      world_(task, deadline),
      rollout_steps_(kFirstRolloutSteps) {}

std::vector<Plan> Proposals::from(const State& state, Span<ObjectId> focus) {
  std::vector<Plan> jumps;
  if (is_broken_) return jumps;
  try {
    if (!guide_) guide_.emplace(task_, *model_, deadline_);
    if (debt_ == 0) {
      add_rollout(state, focus, jumps);
    } else {
      --debt_;
    }
    const Plan& ranked = guide_->rank(state, focus).steps;
    for (std::size_t index = 0; index < std::min(kProposedChoices, ranked.size()); ++index) {
      jumps.emplace_back().add(ranked, index);
    }
  } catch (const std::runtime_error&) {
    is_broken_ = true;  // its scores are not finite, which S1 has reported already
  }
  return jumps;
}

// A rollout costs a pass a step. One that meets more goals than any before it has earned that. Any
// other is followed by as many proposals without one, so that rollouts cannot crowd out the search.
void Proposals::add_rollout(const State& state, Span<ObjectId> focus, std::vector<Plan>& jumps) {
  Guide::Walk walk = guide_->roll_out(state, focus, rollout_steps_);
  rollout_steps_ = std::min(2 * rollout_steps_, kMostRolloutSteps);
  debt_ = walk.steps.size();
  // A rollout that met no more goals may still be on its way to one.
  if (walk.best_length > 0) walk.steps.truncate(walk.best_length);
  if (const std::size_t goals = goals_after(state, walk.steps); goals > most_goals_) {
    most_goals_ = goals;
    debt_ = 0;
  }
  // A mistake may have led into a dead end, so the search can also stop at a half, a quarter, etc.
  for (; walk.steps.size() > 1; walk.steps.truncate(walk.steps.size() / 2)) {
    jumps.push_back(walk.steps);
  }
}

std::size_t Proposals::goals_after(const State& state, const Plan& steps) {
  world_.load(state);
  Binding binding{};
  Change change;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    world_.take(steps.bind(task_, step, binding), binding, change);
  }
  return world_.satisfied_goals();
}

}  // namespace sofai
