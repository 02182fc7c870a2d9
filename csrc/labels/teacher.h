// Labels the states of one task: exactly from its state space, or else from a plan. The focus of a
// state is the arguments of the step that led to it, which the model sees too.
#pragma once

#include <unordered_set>

#include "labels/examples.h"
#include "labels/state_space.h"

namespace sofai {

class Teacher {
 public:
  Teacher(Encoder& encoder, std::uint64_t seed)
      : encoder_(encoder), successors_(encoder.successors), random_(seed) {}

  // Labels up to `count` states along walks to the goal that take a random move with chance
  // `noise`. A share `scatter` of the walks starts from a random state, not the initial one.
  // Here and in `label_mistakes`, `space` must hold the costs to this task's goal.
  void label_walks(StateSpace& space, std::size_t count, double noise, double scatter);
  // Labels up to `count` states along `walk` in which its step is not optimal.
  void label_mistakes(StateSpace& space, const Plan& walk, std::size_t count);
  // Labels about `count` of the states before the steps of a valid plan, from step `first` on.
  // A move counts as optimal if it is a later step of the plan that can be brought forward.
  void label_plan(Plan plan, std::size_t first, std::size_t count, Deadline& deadline);
  // Labels the state before the last step of `walk`, which leads into a dead end. `detour` is a
  // plan that agrees with the walk up to that state, and takes a safe step there.
  void label_dead_end(const Plan& walk, const Plan& detour);

  std::vector<Example> examples;

 private:
  // Where a jump of a lookahead ends.
  struct Landing {
    State state;
    std::size_t steps;
    double effort;
  };
  using JumpLabeller = std::function<Label(const Landing&)>;

  std::vector<Label> exact_labels(const State& state, const Plan& moves, StateSpace& space);
  void keep_exact(const State& state, Span<ObjectId> focus, const Plan& moves,
                  const std::vector<Label>& labels, StateSpace& space);
  void keep(const State& state, Span<ObjectId> focus, const Plan& moves,
            const std::vector<Label>& labels, const JumpLabeller& label_jump, bool exact);
  Landing landing_of(const State& state, const Plan& moves, std::size_t move, const Plan& route);
  JumpLabeller along_plan(const State& state, const Plan& plan, std::size_t first);
  // The standard distributions differ between C++ libraries, and a seed must give the same examples
  // with all of them.
  bool chance(double share) { return random_() % 1000000 < share * 1000000; }

  Encoder& encoder_;
  Successors& successors_;
  std::mt19937_64 random_;
  std::unordered_set<std::uint64_t> seen_;
  std::vector<State> next_;  // by move
};

}  // namespace sofai
