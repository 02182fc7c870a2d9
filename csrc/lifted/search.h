// A complete search for tasks that are too large to ground. It alternates between the states that
// are most novel and those with the shortest relaxed plan, and prefers that plan's steps (Corrêa
// and Seipp, "Best-First Width Search for Lifted Classical Planning", ICAPS 2022). A state is made
// and evaluated only when its turn comes.
#pragma once

#include <functional>

#include "ground/state_registry.h"
#include "lifted/frontier.h"
#include "lifted/goals.h"
#include "lifted/lookahead.h"
#include "lifted/novelty.h"
#include "lifted/progress.h"

namespace sofai::lifted {

class Search {
 public:
  struct Settings {
    // Without them it has only novelty and the goals, and a state costs far less.
    bool uses_relaxed_plans = false;
    // When some steps end if they are scheduled, or nothing if they cannot be. With it, the search
    // keeps to steps that can be scheduled, and goes on again from a state that it reaches earlier.
    std::function<std::optional<double>(const Plan& steps)> end_of = {};
    // Proposes ways on from a state, the most promising first. `focus` has the arguments of the
    // step that led there.
    std::function<std::vector<Plan>(const State& state, Span<ObjectId> focus)> guide = {};
  };

  Search(const Task& task, Settings settings, Progress progress, Deadline& deadline);

  // Nothing once it has run out of states. If the first call does, and it has no `end_of`, there is
  // no plan.
  std::optional<Plan> next_plan();

 private:
  struct Node {
    StateId state;
    MoveNumber move;  // that led to it, or kNone
    std::uint32_t open_goals;
    std::uint32_t estimate = 0;  // the length of its relaxed plan, or else its open goals
    std::uint32_t relevant = 0;  // the atoms that it has of those that the first relaxed plan adds
    std::uint32_t breadth = 0;   // how many steps of each action have been made moves
  };

  bool take(MoveNumber move);
  bool visit(MoveNumber move, Span<ObjectId> focus);
  std::optional<StateId> register_if_better(MoveNumber move);
  bool evaluate(Node& node);
  void note_progress(std::uint32_t estimate);
  void add_jumps(NodeNumber number, Span<ObjectId> focus);
  void add_steps_of_relaxed_plan(NodeNumber number);
  void widen(NodeNumber number);
  std::uint64_t add_step(NodeNumber number, ActionId action, bool is_preferred);
  std::uint64_t key_by_novelty(const Node& parent, const Change& change);
  void enter(NodeNumber number);
  Plan plan_through(MoveNumber move) const;

  const Task& task_;
  const Settings settings_;
  const Progress progress_;
  Deadline& deadline_;

  Cursor cursor_;
  OpenGoals open_goals_;
  std::vector<Join> joins_;  // by action
  Novelty novelty_;
  std::optional<datalog::Exploration> exploration_;
  std::optional<datalog::RelaxedPlan> relaxed_plan_;
  std::optional<Lookahead> lookahead_;
  std::vector<std::uint32_t> all_goals_;
  std::vector<Atom> relevant_atoms_;  // sorted
  std::uint32_t best_estimate_ = kNone;
  std::int64_t work_at_best_ = 0;

  StateRegistry registry_;
  Buffer<double, StateId> ends_;  // with `end_of`: the earliest
  Buffer<Node> nodes_;
  Frontier frontier_;  // a move without steps stands for those that its node has left out so far

  Difference difference_;
  Plan step_;
  Binding binding_{};
};

}  // namespace sofai::lifted
