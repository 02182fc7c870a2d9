#include "compile/expansion.h"

#include "compile/logic.h"
#include "pddl/patterns.h"
#include "sim/world.h"

namespace sofai {
namespace {

constexpr std::size_t kMostInstancesOfGoals = 100'000;

void put_in_objects(Pattern& pattern, const Variable& variable, ObjectId object) {
  for (Term& term : pattern.terms) {
    if (term.is_variable && term.index == variable.slot) term = {false, object};
  }
  const auto put_in = [&](Pattern::Field& field) {
    if (field.slot != variable.slot) return;
    pattern.base += Atom{object} << field.shift;
    field = {};
  };
  std::for_each(pattern.first.begin(), pattern.first.end(), put_in);
  std::for_each(pattern.rest.begin(), pattern.rest.end(), put_in);
}

Condition instance_of(const Task& task, const Condition& universal, const Binding& binding,
                      Deadline& deadline) {
  std::vector<Condition> disjuncts;
  for (const Condition& part : universal.parts) {
    const std::optional<bool> truth = fixed_truth(task, part, binding);
    if (truth == true) return logic::truth(true);
    if (truth == false) continue;
    Condition& disjunct = disjuncts.emplace_back(part);
    disjunct.level = 0;
    each_pattern_of_condition(disjunct, [&](Pattern& pattern) {
      deadline.tick(32);
      for (const Variable& variable : universal.variables) {
        put_in_objects(pattern, variable, binding[variable.slot]);
      }
    });
  }
  return logic::any_of(std::move(disjuncts));
}

// `room` is the number of instances that may still be made.
void expand_into(std::vector<Condition>& conjuncts, const Task& task, const Condition& condition,
                 double& room, Deadline& deadline) {
  if (condition.kind == Condition::kAnd) {
    for (const Condition& part : condition.parts)
      expand_into(conjuncts, task, part, room, deadline);
    return;
  }
  double instances = 1;
  for (const Variable& variable : condition.variables) {
    instances *= task.types[variable.type].objects.size();
  }
  if (condition.kind != Condition::kForall || instances > room)
    return conjuncts.push_back(condition);
  room -= instances;
  Binding binding{};
  const auto passes = [](const Condition&) { return true; };
  scan(task, deadline, condition.variables, {}, binding, passes, [&] {
    expand_into(conjuncts, task, instance_of(task, condition, binding, deadline), room, deadline);
    return false;
  });
}

}  // namespace

std::vector<Condition> expanded(const Task& task, const Condition& condition, std::size_t most,
                                Deadline& deadline) {
  std::vector<Condition> conjuncts;
  double room = most;
  expand_into(conjuncts, task, condition, room, deadline);
  return conjuncts;
}

std::optional<Task> with_expanded_goals(const Task& task, Deadline& deadline) {
  const auto is_universal = [](const Condition& goal) { return goal.kind == Condition::kForall; };
  if (std::none_of(task.goals.begin(), task.goals.end(), is_universal)) return std::nullopt;
  deadline.tick(task.static_facts.size() + task.initial.facts.size());
  Task copy = task;
  copy.goals.clear();
  double room = kMostInstancesOfGoals;
  for (const Condition& goal : task.goals) expand_into(copy.goals, task, goal, room, deadline);
  return copy;
}

}  // namespace sofai
