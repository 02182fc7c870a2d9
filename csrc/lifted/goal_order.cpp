#include "lifted/goal_order.h"

#include <map>

#include "ground/grounding.h"
#include "lifted/achievers.h"

namespace sofai::lifted {
namespace {

// An atom that more goals need is a resource that they share, such as a free hand.
constexpr std::size_t kMostUsers = 8;

using Atoms = std::vector<Atom>;

// What holds for every step that adds an atom.
class Regression {
 public:
  Regression(const Task& task, Deadline& deadline)
      : task_(task), deadline_(deadline), achievers_(task) {}

  Atoms needed_for(Atom atom) {
    return common_atoms(atom, [](const Action& action, const auto& put) {
      for (const Condition& condition : action.precondition) {
        if (is_fluent_atom(condition)) put(condition.atom);
      }
    });
  }

  Atoms deleted_for(Atom atom) {
    return common_atoms(atom, [](const Action& action, const auto& put) {
      for (const Pattern& deleted : action.effect.deletes) put(deleted);
    });
  }

 private:
  // each(action, put) calls put(pattern) on some of an action's atoms.
  template <class Each>
  Atoms common_atoms(Atom atom, const Each& each) {
    std::optional<Atoms> common;
    achievers_.each(atom, true, binding_, deadline_, [&](const Achievers::Achiever& achiever) {
      const auto is_known = [&](Term term) {
        return !term.is_variable || achiever.bound[term.index];
      };
      Atoms own;
      each(task_.actions[achiever.action], [&](const Pattern& pattern) {
        deadline_.tick(4);
        if (!std::all_of(pattern.terms.begin(), pattern.terms.end(), is_known)) return;
        const Atom ground = pattern.ground(binding_);
        if (!common || Span<Atom>(*common).has(ground)) own.push_back(ground);
      });
      common = std::move(own);
      return common->empty();
    });
    return common.value_or(Atoms());
  }

  const Task& task_;
  Deadline& deadline_;
  const Achievers achievers_;
  Binding binding_{};
};

std::vector<std::vector<std::uint32_t>> goals_hindered_by_each(const Task& task,
                                                               Deadline& deadline) {
  Regression regression(task, deadline);
  std::vector<std::uint32_t> atomic_goals;
  std::map<Atom, std::set<std::uint32_t>> users;
  for (std::uint32_t goal = 0; goal < task.goals.size(); ++goal) {
    deadline.tick(64);
    if (!is_fluent_atom(task.goals[goal])) continue;
    atomic_goals.push_back(goal);
    for (const Atom needed : regression.needed_for(task.goals[goal].atom.base)) {
      users[needed].insert(goal);
      for (const Atom earlier : regression.needed_for(needed)) users[earlier].insert(goal);
    }
  }
  std::vector<std::vector<std::uint32_t>> hindered(task.goals.size());
  for (const std::uint32_t goal : atomic_goals) {
    for (const Atom deleted : regression.deleted_for(task.goals[goal].atom.base)) {
      const std::set<std::uint32_t>& others = users[deleted];
      if (others.size() > kMostUsers) continue;
      hindered[goal].insert(hindered[goal].end(), others.begin(), others.end());
    }
  }
  return hindered;
}

}  // namespace

// Two goals that hinder each other have no order. Neither has one that would close a longer cycle.
GoalOrder::GoalOrder(const Task& task, Deadline& deadline) : awaited(task.goals.size()) {
  const std::vector<std::vector<std::uint32_t>> hindered = goals_hindered_by_each(task, deadline);
  enum Mark { kNew, kBegun, kPlaced };
  std::vector<Mark> marks(task.goals.size(), kNew);
  std::vector<std::uint32_t> stack(task.goals.size());
  for (std::uint32_t goal = 0; goal < stack.size(); ++goal) stack[stack.size() - 1 - goal] = goal;
  while (!stack.empty()) {
    deadline.tick(16);
    const std::uint32_t goal = stack.back();
    if (marks[goal] != kNew) {
      if (std::exchange(marks[goal], kPlaced) == kBegun) sequence.push_back(goal);
      stack.pop_back();
      continue;
    }
    marks[goal] = kBegun;
    for (const std::uint32_t other : hindered[goal]) {
      if (marks[other] == kBegun || Span<std::uint32_t>(hindered[other]).has(goal)) continue;
      awaited[goal].push_back(other);
      if (marks[other] == kNew) stack.push_back(other);
    }
  }
}

}  // namespace sofai::lifted
