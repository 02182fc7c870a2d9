#include "explain/wording.h"

#include "pddl/printer.h"
#include "relaxation/optimistic.h"

namespace sofai {
namespace {

constexpr std::size_t kMostItemsListed = 8;
constexpr std::size_t kItemsKeptAtEachEnd = 5;
constexpr std::size_t kLongestFormula = 160;

std::string duration_text(const Printer& printer, const WrittenDuration& duration) {
  const std::string bound = printer.text(duration.bound);
  if (duration.lower) return "a duration from " + printer.text(*duration.lower) + " to " + bound;
  if (duration.relation == Condition::kEqual) return "the duration " + bound;
  return (duration.relation == Condition::kAtMost ? "a duration of at most "
                                                  : "a duration of at least ") +
         bound;
}

}  // namespace

std::string listed(const std::vector<std::string>& items) {
  const std::size_t count = std::min(items.size(), kMostItemsListed);
  std::string text;
  for (std::size_t index = 0; index < count; ++index) {
    if (index > 0) text += index + 1 == items.size() ? " and " : ", ";
    text += items[index];
  }
  if (count < items.size()) text += " and " + std::to_string(items.size() - count) + " more";
  return text;
}

std::string shown(const Task& task, const Condition& condition, const Binding& binding,
                  std::size_t bound) {
  Printer printer(task);
  printer.bind(binding, bound);
  if (const auto duration = tested_duration(condition)) return duration_text(printer, *duration);
  const std::string text = printer.text(condition);
  if (text.size() <= kLongestFormula || condition.kind == Condition::kAtom) return text;
  return text.substr(0, text.rfind(' ', kLongestFormula)) + " ...)";
}

std::string action_shown(const Task& task, ActionId action) {
  const std::optional<Origin> origin = origin_of(task, action);
  return origin ? origin->kind + " " + quoted(origin->name) : quoted(task.action_names[action]);
}

std::string step_shown(const Task& task, ActionId action, const ObjectId* arguments) {
  const std::optional<Origin> origin = origin_of(task, action);
  if (!origin) return Printer(task).step(action, arguments);
  std::string text = origin->kind + " (" + origin->name;
  for (std::size_t index = 0; index < task.actions[action].parameters.size(); ++index) {
    text += " " + task.object_names[arguments[index]];
  }
  return text + ")";
}

std::string goals_listed(const Task& task, const std::vector<std::size_t>& goals) {
  std::vector<std::string> texts(goals.size());
  for (std::size_t index = 0; index < std::min(goals.size(), kMostItemsListed); ++index) {
    texts[index] = shown(task, task.goals[goals[index]]);
  }
  return listed(texts);
}

std::string goals_named(const Task& task, const std::vector<std::size_t>& goals) {
  return (goals.size() == 1 ? "The goal " : "The goals ") + goals_listed(task, goals);
}

void leave_out_middle(std::vector<std::string>& items) {
  if (items.size() <= 2 * kItemsKeptAtEachEnd + 1) return;
  const std::size_t left_out = items.size() - 2 * kItemsKeptAtEachEnd;
  const auto middle = items.begin() + kItemsKeptAtEachEnd;
  *middle = "... " + std::to_string(left_out) + " more ...";
  items.erase(middle + 1, middle + left_out);
}

std::string steps_shown(const Task& task, const Plan& plan) {
  std::vector<std::string> steps;
  for (std::size_t step = 0; step < plan.size(); ++step) {
    steps.push_back(step_shown(task, plan.action(step), plan.arguments(step).begin()));
  }
  leave_out_middle(steps);
  std::string text;
  for (const std::string& step : steps) text += (text.empty() ? "" : " ") + step;
  return text;
}

}  // namespace sofai
