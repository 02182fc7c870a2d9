// Takes the best move that leads to a new state, again and again.
#pragma once

#include "policy/strategy.h"

namespace sofai {

class Greedy : public Strategy {
 public:
  enum Style {
    kPlain,
    // Before each move, it takes those that the move would rule out, if they are not in its way. A
    // model cannot count what it will need, and needless steps are dropped afterwards.
    kCautious,
    // The model sees one open goal at a time, so it cannot mistake what one goal needs for what
    // another does.
    kGoalByGoal,
    // A move's score falls with each use of its objects that met no new goal. In a large task, a
    // model can go round in circles for long, and yet see no state twice.
    kRestless,
  };

  // Walks from the initial state, and begins with the steps of `prefix`.
  Greedy(Ranker& ranker, Style style, Plan prefix = {});
  // Walks at most `most_steps` from `root`. `focus` holds the arguments of the step that led there.
  Greedy(Ranker& ranker, const State& root, Span<ObjectId> focus, std::size_t most_steps);

  // All the steps that were taken, also those that led nowhere.
  Plan walk() const { return tree_.plan_to(leaf_.node); }

 private:
  void run() override;
  void follow_prefix();
  bool take_best(const Plan& moves);
  bool take(const Plan& moves, std::size_t index, double logit);
  bool step_to_new_state(const Plan& moves, std::size_t index, double logit);
  void follow_route(const Plan& route, double logit);
  void wear_out(Span<ObjectId> objects);
  bool enter_leaf_and_stop();
  std::optional<std::size_t> forced_move(const Plan& moves);
  const RankedMove* last_chance(const Plan& moves, const std::vector<RankedMove>& ranking);

  Style style_ = kPlain;
  Plan prefix_;
  std::size_t most_steps_ = std::numeric_limits<std::size_t>::max();
  Leaf leaf_, next_;
  bool is_over_ = false;
  std::vector<float> wear_;  // by object, if it is restless
  State scratch_;
};

}  // namespace sofai
