#include "policy/relaxed_task.h"

namespace sofai {
namespace {

constexpr std::size_t kSmallBytes = std::size_t{8} << 20;  // about 30,000 operators
// With this much time, a small task is made at once, which saves starting a thread.
constexpr double kSmallSeconds = 0.05;
constexpr double kSliceSeconds = 0.015;  // between two looks for Ctrl-C

std::unique_ptr<RelaxedTask> relax(const Task& task, Resources& resources) {
  std::unique_ptr<GroundTask> grounded = ground(task, resources);
  if (!grounded) return nullptr;
  auto relaxed = std::make_unique<RelaxedTask>(std::move(grounded), resources);
  resources.memory_cap = std::numeric_limits<std::size_t>::max();  // exploring needs little more
  return relaxed;
}

}  // namespace

RelaxedTask::RelaxedTask(std::unique_ptr<GroundTask> grounded, Resources& resources)
    : resources(resources),
      ground(std::move(grounded)),
      relaxation(*ground, resources),
      planner(relaxation, Weighting::kCosts, resources),
      transitions_(*ground, resources) {
  empty_state_.bits.resize(words_for(ground->facts.size()));
  empty_state_.values = ground->numbers->initial_values;
  fact_numbers_.reserve(ground->atoms.size());
  for (FactId fact = 0; fact < ground->facts.size(); ++fact) {
    resources.deadline.tick(4);
    if (fact < ground->atoms.size()) fact_numbers_[ground->atoms[fact]] = fact;
    if (ground->facts[fact].kind == Fact::kNegatedFluent) empty_state_.add(fact);
  }
  const std::vector<Atom>& fluents = ground->numbers->fluents;
  for (VariableId variable = 0; variable < fluents.size(); ++variable)
    variables_[fluents[variable]] = variable;
}

bool RelaxedTask::explore(const State& lifted) {
  resources.deadline.tick(2 * (lifted.facts.size() + lifted.values.size()));
  state = empty_state_;
  for (const Atom atom : lifted.facts) {
    const FactId* fact = fact_numbers_.find(atom);
    if (!fact) continue;
    state.add(*fact);
    if (const FactId negation = ground->facts[*fact].negation; negation != kNone)
      state.remove(negation);
  }
  for (const auto& [fluent, value] : lifted.values) {
    if (const VariableId* variable = variables_.find(fluent)) state.values[*variable] = value;
  }
  transitions_.complete(state);
  planner.start_from(state);
  return planner.costs.explore(state, ground->goal);
}

RelaxedTask* RelaxedTaskMaker::if_small(Deadline& deadline) {
  if (has_tried_small_) return is_small_ ? relaxed_ : nullptr;
  try {
    if (making_ || deadline.left() < kSmallSeconds) {
      make_in_turns(kSmallBytes, kSmallBytes, deadline);
    } else {
      own_resources_ = {deadline.portion(Deadline::kNever), kSmallBytes};
      made_at_once_ = relax(task_, own_resources_);
      relaxed_ = made_at_once_.get();
    }
    is_small_ = true;
  } catch (const std::bad_alloc&) {
    making_.reset();
  }
  has_tried_small_ = true;
  return relaxed_;
}

RelaxedTask* RelaxedTaskMaker::within(std::size_t bytes, Deadline& deadline) {
  if_small(deadline);
  try {
    if (!is_small_) make_in_turns(bytes, kMostBytes, deadline);
  } catch (const std::bad_alloc&) {
    // It is too large.
  }
  return relaxed_;
}

// It pauses once it has used `bytes`, and fails at the `cap`.
void RelaxedTaskMaker::make_in_turns(std::size_t bytes, std::size_t cap, Deadline& deadline) {
  if (!making_) {
    making_.emplace([this](Resources& resources, const std::function<void()>& yield) {
      const std::unique_ptr<RelaxedTask> relaxed = relax(task_, resources);
      relaxed_ = relaxed.get();
      if (relaxed) yield();  // until the maker is gone
    });
  }
  while (!relaxed_ && !making_->has_ended() && making_->memory_used() <= bytes) {
    deadline.check();
    making_->resume(std::min(kSliceSeconds, deadline.left()), cap);
  }
}

}  // namespace sofai
