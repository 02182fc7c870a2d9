#include "sim/matcher.h"

namespace sofai {

Matcher::Matcher(const Task& task, Deadline& deadline)
    : world(task, deadline), task_(task), deadline_(&deadline), index_(task) {
  for (const Action& action : task.actions) {
    bool numeric = false;
    each_effect(action.effect, [&](const Effect& effect) { numeric |= !effect.updates.empty(); });
    is_numeric_.push_back(numeric);
  }
}

void Matcher::set_deadline(Deadline& deadline) {
  deadline_ = &deadline;
  world.set_deadline(deadline);
}

void Matcher::load(const State& state) {
  index_.load(state.facts);
  world.load(state);
}

void Matcher::commit(const Change& change) {
  world.commit(change);
  for (const std::vector<Atom>* atoms : {&change.adds, &change.deletes}) {
    for (const Atom atom : *atoms) index_.flip(task_.symbol_of(atom), atom, *deadline_);
  }
}

bool Matcher::holds(const std::vector<Condition>& conditions, Binding& binding) {
  deadline_->tick(conditions.size());
  const auto is_true = [&](const Condition& condition) { return holds(condition, binding); };
  return std::all_of(conditions.begin(), conditions.end(), is_true);
}

// It looks for a witness of a conjunction, or for a counterexample to a disjunction.
bool Matcher::holds_compound(const Condition& condition, Binding& binding) {
  const bool truth = condition.kind == Condition::kAnd || condition.kind == Condition::kExists;
  const auto test = [&](const Condition& part) { return holds(part, binding); };
  deadline_->tick(1 + condition.parts.size());
  if (condition.variables.empty()) {
    const auto passes = [&](const Condition& part) { return test(part) == truth; };
    return std::all_of(condition.parts.begin(), condition.parts.end(), passes) == truth;
  }
  const Join*& known = quantifier_joins_[reinterpret_cast<std::uintptr_t>(&condition)];
  if (!known) {
    known = &quantifiers_.emplace_back(join_for({condition.variables, condition.parts, truth}));
  }
  return known->run(index_, binding, *deadline_, test, [] { return true; }) == truth;
}

}  // namespace sofai
