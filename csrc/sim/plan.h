#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "pddl/task.h"

namespace sofai {

// Tables store a ground action as one row of numbers: its action, and then its arguments.
using StepRow = Span<std::uint32_t>;

inline ActionId action_in(StepRow row) { return ActionId(row[0]); }
inline Span<ObjectId> arguments_in(StepRow row) { return {row.begin() + 1, row.size() - 1}; }

// A sequence of ground actions.
class Plan {
 public:
  struct Step {
    ActionId action;
    std::uint32_t first, count;  // of its arguments
  };

  void add(ActionId action, const ObjectId* arguments, std::size_t count) {
    steps_.push_back(
        {action, static_cast<std::uint32_t>(arguments_.size()), static_cast<std::uint32_t>(count)});
    for (std::size_t index = 0; index < count; ++index) arguments_.push_back(arguments[index]);
  }

  void add(StepRow row) { add(action_in(row), row.begin() + 1, row.size() - 1); }

  void add(const Plan& other, std::size_t step) {
    add(other.action(step), other.arguments(step).begin(), other.arguments(step).size());
  }

  void truncate(std::size_t size) {
    if (size >= steps_.size()) return;
    arguments_.resize(steps_[size].first);
    steps_.resize(size);
  }

  // Puts a step's arguments in the first slots, and returns its action.
  const Action& bind(const Task& task, std::size_t step, Binding& binding) const {
    const Step& chosen = steps_[step];
    const ObjectId* objects = arguments_.data() + chosen.first;
    for (std::size_t slot = 0; slot < chosen.count; ++slot) {
      binding[slot] = objects[slot];
    }
    return task.actions[chosen.action];
  }

  // An action fixes the number of its arguments, so equal actions line the arguments up.
  bool operator==(const Plan& other) const {
    const auto same_action = [](const Step& a, const Step& b) { return a.action == b.action; };
    return arguments_ == other.arguments_ &&
           std::equal(steps_.begin(), steps_.end(), other.steps_.begin(), other.steps_.end(),
                      same_action);
  }

  std::uint64_t hash() const {
    std::uint64_t hash = steps_.size();
    for (const Step& step : steps_) hash = mix(hash, step.action);
    for (const ObjectId object : arguments_) hash = mix(hash, object);
    return hash;
  }

  std::size_t size() const { return steps_.size(); }
  std::size_t bytes() const {
    return steps_.capacity() * sizeof(Step) + arguments_.capacity() * sizeof(ObjectId);
  }
  ActionId action(std::size_t step) const { return steps_[step].action; }
  Span<ObjectId> arguments(std::size_t step) const {
    return {arguments_.data() + steps_[step].first, steps_[step].count};
  }

 private:
  std::vector<Step> steps_;
  std::vector<ObjectId> arguments_;
};

// When a step of a temporal task happens. A step of an action that is not durative lasts 0.
struct Timing {
  double end() const { return start + duration; }

  double start, duration;
};

// A sum of times, such as 0.1 + 0.2, as people would write it.
inline double without_rounding_error(double time) {
  constexpr double kPartsPerUnit = 1e9, kLargest = 1e6;
  return time < kLargest ? std::round(time * kPartsPerUnit) / kPartsPerUnit : time;
}

}  // namespace sofai
