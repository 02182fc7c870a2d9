#include "policy/strategy.h"

namespace sofai {
namespace {

// A walk is lost after this many steps without a new goal. One goal can take a few steps for each
// object, as when a tower is taken down, or for each step that advice foresees. Small puzzles take
// more.
constexpr std::size_t kStepsPerObject = 3;
constexpr std::size_t kSpareSteps = 64;
// With only a few goals, each may stand for a long job. This is for each object, over all goals.
constexpr double kSharedStepsPerObject = 12;

}  // namespace

Rollout Strategy::resume() {
  bool out_of_time = false;
  try {
    encoder_.show_one_open_goal(shows_one_open_goal_);
    run();
  } catch (const OutOfTime&) {
    out_of_time = true;
  } catch (const std::bad_alloc&) {
    // It has reached its cap on memory, and gives up with what it has.
  }
  Rollout rollout = tree_.best_rollout();
  rollout.out_of_time = out_of_time && !rollout.solved;
  return rollout;
}

bool Strategy::enter_and_stop(const Leaf& leaf) {
  tree_.enter(leaf);
  const double objects = encoder_.task.object_names.size();
  const double shared_steps = kSharedStepsPerObject * objects / (1 + encoder_.task.goals.size());
  const double most_steps =
      kSpareSteps + kStepsPerObject * (objects + encoder_.longest_way()) + shared_steps;
  const bool is_lost = tree_[leaf.node].depth > tree_[tree_.best()].depth + most_steps;
  return tree_.solved() || is_lost;
}

const Plan& Strategy::moves_from(const Leaf& leaf) {
  return encoder_.find_moves(leaf.state, tree_.focus(leaf.node));
}

}  // namespace sofai
