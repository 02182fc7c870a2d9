#include "explain/conflicts.h"

#include <numeric>

#include "engine/engine.h"
#include "sim/world.h"

namespace sofai {
namespace {

// One search gets this share of the time that is left, so that a hard set does not end the work.
constexpr double kShareOfOneSearch = 0.25;
// Enough for every set of up to three among a dozen goals.
constexpr std::size_t kMostSetsTried = 300;

}  // namespace

GoalSet without(const GoalSet& goals, const GoalSet& dropped) {
  GoalSet rest;
  std::set_difference(goals.begin(), goals.end(), dropped.begin(), dropped.end(),
                      std::back_inserter(rest));
  return rest;
}

GoalSets::GoalSets(TaskModel& model, Deadline& deadline)
    : model_(model), task_(model.task), deadline_(deadline), part_(task_) {
  part_.metric.reset();
  part_.total_cost.reset();
  keep(Plan());
  failures_[all()] = kUnreachable;
}

GoalSet GoalSets::all() const {
  GoalSet goals(task_.goals.size());
  std::iota(goals.begin(), goals.end(), 0);
  return goals;
}

std::shared_ptr<TaskModel> GoalSets::with_goals(const GoalSet& goals) {
  part_.goals.clear();
  for (const std::size_t goal : goals) {
    deadline_.tick(32);
    part_.goals.push_back(task_.goals[goal]);
  }
  return model_.of_variant(part_);
}

GoalSets::Answer GoalSets::test(const GoalSet& goals) {
  Deadline& deadline = deadline_;
  deadline.check();
  for (const PartialPlan& known : plans_) {
    if (std::includes(known.met.begin(), known.met.end(), goals.begin(), goals.end())) {
      return kReachable;
    }
  }
  if (const auto known = failures_.find(goals); known != failures_.end()) return known->second;
  const std::shared_ptr<Engine> engine = Engine::on(with_goals(goals));
  Deadline portion = deadline.portion(kShareOfOneSearch * deadline.left());
  engine->run(portion);
  if (std::optional<Pool::News> news = engine->take_plan()) {
    keep(std::move(news->plan));
    return kReachable;
  }
  const bool is_proved = engine->status() == Engine::kUnsolvable;
  failures_[goals] = is_proved ? kUnreachable : kUnknown;
  return failures_[goals];
}

// A plan often meets more goals than it was asked to, which spares later searches.
void GoalSets::keep(Plan plan) {
  World world(task_, deadline_);
  world.reset();
  Binding binding{};
  Change change;
  for (std::size_t step = 0; step < plan.size(); ++step) {
    if (!world.take(plan.bind(task_, step, binding), binding, change)) return;
  }
  GoalSet met;
  for (std::size_t goal = 0; goal < task_.goals.size(); ++goal) {
    deadline_.tick();
    if (world.holds(task_.goals[goal], binding)) met.push_back(goal);
  }
  plans_.push_back({std::move(plan), std::move(met)});
}

void GoalSets::shrink(Conflict& conflict) {
  GoalSet& goals = conflict.goals;
  bool is_in_doubt = false;
  for (std::size_t count = goals.size(); count > 1;) {
    count = (std::min(count, goals.size()) + 1) / 2;
    is_in_doubt = false;
    // From the end, so that the first of several conflicts is the one that stays.
    for (std::size_t end = goals.size(); end > 0;) {
      const std::size_t first = end - std::min(end, count);
      GoalSet rest = goals;
      rest.erase(rest.begin() + first, rest.begin() + end);
      const Answer answer = test(rest);
      if (answer == kUnreachable) goals = std::move(rest);
      is_in_doubt |= answer == kUnknown;
      end = first;
    }
  }
  conflict.is_minimal = !is_in_doubt;
}

void GoalSets::find_smaller(Conflict& conflict) {
  std::size_t tries_left = kMostSetsTried;
  for (std::size_t size = 1; size < conflict.goals.size(); ++size) {
    GoalSet chosen;
    if (!find_conflict(chosen, size, tries_left)) continue;
    conflict = {chosen};
    return shrink(conflict);
  }
}

// Extends `chosen` to a conflict of `size` goals.
bool GoalSets::find_conflict(GoalSet& chosen, std::size_t size, std::size_t& tries_left) {
  if (chosen.size() == size) {
    --tries_left;
    return test(chosen) == kUnreachable;
  }
  const std::size_t first = chosen.empty() ? 0 : chosen.back() + 1;
  const std::size_t last = task_.goals.size() - (size - chosen.size());
  for (std::size_t goal = first; goal <= last && tries_left > 0; ++goal) {
    chosen.push_back(goal);
    if (find_conflict(chosen, size, tries_left)) return true;
    chosen.pop_back();
  }
  return false;
}

void GoalSets::meet_most_goals(Conflict conflict) {
  GoalSet rest = all();
  while (true) {
    rest = without(rest, {conflict.goals.back()});
    if (test(rest) != kUnreachable) return;
    conflict = {rest};
    shrink(conflict);
  }
}

const PartialPlan& GoalSets::best() const {
  const auto meets_fewer = [](const PartialPlan& one, const PartialPlan& other) {
    return one.met.size() < other.met.size();
  };
  return *std::max_element(plans_.begin(), plans_.end(), meets_fewer);
}

}  // namespace sofai
