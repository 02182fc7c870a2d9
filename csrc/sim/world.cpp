#include "sim/world.h"

#include <algorithm>
#include <cmath>

#include "support/sort.h"

namespace sofai {
namespace {

// A change is not searched for repeats below this size, which ordinary actions never reach.
constexpr std::size_t kFirstCompaction = 4096;

void sort_by_fluent(std::vector<Change::Assignment>& all, Deadline& deadline) {
  sort_within(all, deadline, [](const auto& a, const auto& b) { return a.fluent < b.fluent; });
}

std::size_t size_of(const Change& change) {
  return change.adds.size() + change.deletes.size() + change.assignments.size();
}

}  // namespace

void World::reset() {
  facts_ = task_->initial_set;
  values_.clear();
  for (const auto& [fluent, value] : task_->initial.values) values_[fluent] = value;
  for (const auto& [fluent, value] : task_->tallies) values_[fluent] = value;
  steps_ = 0;
  if (!derivations_.empty()) forget_derivations();
  deadline_->tick(1 + task_->initial.facts.size() / 8 + values_.size());
}

void World::load(const State& state) {
  facts_.clear();
  for (const Atom fact : state.facts) facts_.insert(fact);
  values_.clear();
  for (const auto& [fluent, value] : state.values) values_[fluent] = value;
  for (const auto& [fluent, value] : task_->tallies) values_[fluent] = value;
  steps_ = 0;
  if (!derivations_.empty()) forget_derivations();
  deadline_->tick(1 + state.facts.size() + values_.size());
}

bool World::holds_compound(const Condition& condition, Binding& binding) {
  switch (condition.kind) {
    case Condition::kSame: {
      const std::vector<Term>& terms = condition.atom.terms;
      return (terms[0].in(binding) == terms[1].in(binding)) != condition.negated;
    }
    case Condition::kCompare:
      return compare(condition, binding);
    default: {
      // Look for a witness of a conjunction, or for a counterexample to a disjunction.
      const bool all = condition.kind == Condition::kAnd || condition.kind == Condition::kExists;
      deadline_->tick(condition.parts.size());
      const auto test = [&](const Condition& part) { return holds(part, binding) == all; };
      return all == scan(*task_, *deadline_, condition.variables, condition.parts, binding, test,
                         [] { return true; });
    }
  }
}

// With an undefined side, neither a comparison nor its negation holds.
bool World::compare(const Condition& condition, const Binding& binding) const {
  const double left = value(condition.sides[0], binding);
  const double right = value(condition.sides[1], binding);
  if (std::isnan(left) || std::isnan(right)) return false;
  const double tolerance = tolerance_between(left, right);
  const bool less = right - left > tolerance, greater = left - right > tolerance;
  // In the order of Condition::Relation.
  const bool truths[] = {less, !greater, !less && !greater, !less, greater};
  return truths[condition.relation] != condition.negated;
}

std::size_t World::satisfied_goals() {
  Binding binding;
  binding.back() = 0;
  deadline_->tick(task_->goals.size());
  std::size_t count = 0;
  for (const Condition& goal : task_->goals) count += holds(goal, binding);
  return count;
}

double World::value(Atom fluent, Source source) const {
  const double* found =
      (source == Source::kFluentValue ? values_ : task_->static_value_map).find(fluent);
  return found ? *found : kUndefined;
}

double World::value(const Expression& expression, const Binding& binding) const {
  switch (expression.kind) {
    case Expression::kNumber:
      return expression.number;
    case Expression::kFunction:
      return value(expression.function.ground(binding), expression.function.source);
    case Expression::kTotalTime:
      return total_time();
    case Expression::kDuration:
      return duration;
    default:
      break;
  }
  deadline_->tick(expression.operands.size());
  double result = value(expression.operands[0], binding);
  for (std::size_t index = 1; index < expression.operands.size(); ++index) {
    result =
        updated(update_for(expression.kind), result, value(expression.operands[index], binding));
  }
  return std::isfinite(result) ? result : kUndefined;
}

double World::plan_value() const {
  static const Binding kUnbound{};
  return task_->metric ? value(task_->metric->expression, kUnbound) : total_time();
}

bool World::update(const Update& only, const Binding& binding) {
  const Atom fluent = only.function.ground(binding);
  const double amount = value(only.amount, binding);
  const double result = updated(only.kind, value(fluent), amount) + 0.0;  // never -0
  if (!std::isfinite(result)) return false;
  values_[fluent] = result;
  return true;
}

void World::collect(const Effect& effect, Binding& binding, Change& change) {
  deadline_->tick(1 + effect.adds.size() + effect.deletes.size() + effect.nested.size());
  for (const Pattern& pattern : effect.adds) change.adds.push_back(pattern.ground(binding));
  for (const Pattern& pattern : effect.deletes) change.deletes.push_back(pattern.ground(binding));
  for (const Update& update : effect.updates) {
    change.assignments.push_back(
        {update.function.ground(binding), update.kind, value(update.amount, binding)});
  }
  const auto test = [&](const Condition& condition) { return holds(condition, binding); };
  for (const Effect& inner : effect.nested) {
    scan(*task_, *deadline_, inner.variables, inner.conditions, binding, test, [&] {
      collect(inner, binding, change);
      if (size_of(change) > compact_at_) compact(change);
      return false;
    });
  }
}

// A wide quantifier may name the same few atoms over and over, which must not fill the memory.
void World::compact(Change& change) {
  sort_unique(change.adds, *deadline_);
  sort_unique(change.deletes, *deadline_);
  std::vector<Change::Assignment>& all = change.assignments;
  sort_by_fluent(all, *deadline_);
  std::size_t kept = 0;
  for (const Change::Assignment& next : all) {
    if (kept > 1 && all[kept - 2].fluent == next.fluent) continue;  // two already conflict
    const bool merges =
        kept > 0 && all[kept - 1].fluent == next.fluent && commute(all[kept - 1], next);
    if (!merges) {
      all[kept] = next;
      ++kept;
    } else if (is_additive(next.kind)) {
      Change::Assignment& last = all[kept - 1];
      last.amount += last.kind == next.kind ? next.amount : -next.amount;
    }
  }
  all.resize(kept);
  if (size_of(change) > kMaxAtomsAtOnce) {
    throw std::length_error("a step is over the limit of " + counted(kMaxAtomsAtOnce, "effect"));
  }
  compact_at_ = kFirstCompaction + 2 * size_of(change);
}

bool World::resolve_assignments(Change& change) const {
  using Assignment = Change::Assignment;
  std::vector<Assignment>& all = change.assignments;
  if (all.size() > 1) sort_by_fluent(all, *deadline_);
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Assignment& next = all[index];
    change.faulty_fluent = next.fluent;
    if (index == 0 || all[index - 1].fluent != next.fluent) {
      change.values.emplace_back(next.fluent, value(next.fluent));
    } else if (!commute(all[index - 1], next)) {
      change.fault = Change::Fault::kConflict;
      return false;
    }
    double& result = change.values.back().second;
    result = updated(next.kind, result, next.amount) + 0.0;  // never -0
    if (!std::isfinite(result)) {
      change.fault = Change::Fault::kUndefined;
      return false;
    }
  }
  return true;
}

void World::begin(Change& change) {
  change.adds.clear();
  change.deletes.clear();
  change.assignments.clear();
  change.values.clear();
  change.fault = Change::Fault::kNone;
  compact_at_ = kFirstCompaction;
}

bool World::predict(const Action& action, Binding& binding, Change& change) {
  begin(change);
  collect(action.effect, binding, change);
  return resolve(change);
}

void World::commit(const Change& change) {
  for (const Atom atom : change.deletes) facts_.erase(atom);
  for (const Atom atom : change.adds) facts_.insert(atom);
  for (const auto& [fluent, value] : change.values) values_[fluent] = value;
  ++steps_;
  if (!derivations_.empty()) forget_derivations();
}

}  // namespace sofai
