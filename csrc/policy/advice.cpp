#include "policy/advice.h"

namespace sofai {

void Advice::clear() {
  steps.truncate(0);
  hints.clear();
  step_numbers.clear();
  reserves.clear();
}

std::vector<Hint>& Advice::hints_of(ActionId action, Span<ObjectId> arguments) {
  const std::uint64_t key = key_for(action, arguments);
  if (const std::uint32_t* known = step_numbers.find(key)) return hints[*known];
  step_numbers[key] = steps.size();
  steps.add(action, arguments.begin(), arguments.size());
  return hints.emplace_back();
}

void Advice::compare_hints(std::size_t plans) {
  FlatMap<double> least_distances;
  const auto least_for = [&](std::size_t step, const Hint& hint) -> double& {
    const std::uint64_t actions = std::uint64_t{steps.action(step)} << 30 | hint.milestone;
    return least_distances[2 * actions + (hint.traits[Hint::kIsMilestoneReady] > 0)];
  };
  for (std::size_t step = 0; step < hints.size(); ++step) {
    for (const Hint& hint : hints[step]) {
      double& least = least_for(step, hint);
      if (least == 0 || hint.distance < least) least = hint.distance;
    }
  }
  for (std::size_t step = 0; step < hints.size(); ++step) {
    for (Hint& hint : hints[step]) {
      const double least = least_for(step, hint);
      hint.traits[Hint::kMilestoneNearness] = least / hint.distance;
      hint.traits[Hint::kIsNearestMilestone] = least == hint.distance;
      hint.traits[Hint::kSupport] = static_cast<float>(hints[step].size()) / plans;
    }
  }
}

Purposes::Purposes(const Task& task, const Shape& shape)
    : task_(task), argument_orders_(task.symbols.size()) {
  for (const Shape::Part& predicate : shape.predicates)
    argument_orders_[predicate.id] = predicate.arguments;
}

std::array<ObjectId, 2> Purposes::objects_of(Atom fact) const {
  const SymbolId id = task_.symbol_of(fact);
  const std::vector<std::uint32_t>& order = argument_orders_[id];
  std::array<ObjectId, 2> objects{kNone, kNone};
  for (std::size_t place = 0; place < std::min(objects.size(), order.size()); ++place) {
    objects[place] = task_.symbols[id].argument(fact, order[place]);
  }
  return objects;
}

}  // namespace sofai
