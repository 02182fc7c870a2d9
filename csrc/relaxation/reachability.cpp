#include "relaxation/reachability.h"

#include "pddl/analysis.h"
#include "pddl/missing_values.h"
#include "pddl/uses.h"
#include "sim/plan.h"
#include "sim/world.h"

namespace sofai {
namespace {

// A range that assignments still widen after this many passes is taken to grow for ever.
constexpr std::uint32_t kExactPasses = 4;
// A derived atom this deep in a derivation is taken to be possible, which spares the stack.
constexpr std::uint32_t kDeepestDerivation = 32;

// Whether a step can reach more when it is applied again later.
bool depends_on_the_state(const Effect& effect) {
  const auto varies = [](const Update& update) { return reads_a_fluent(update.amount); };
  return !effect.nested.empty() ||
         std::any_of(effect.updates.begin(), effect.updates.end(), varies);
}

}  // namespace

Reachability::Reachability(const Task& task, const Grounding& grounding, Deadline& deadline)
    : task(task),
      deadline(deadline),
      grounding(grounding),
      blocked_steps(deadline),
      facts_(deadline, grounding.facts.size(), {false, true}),
      ranges_(deadline),
      derived_atoms_(deadline),
      derived_(deadline),
      may_apply_(task.actions.size()),
      is_argument_(task.object_names.size()),
      is_assigned_(task.symbols.size()) {
  each_use(task, [&](const Use& use) {
    if (use.role == Use::kAssigned) is_assigned_[use.pattern.symbol] = true;
  });
  std::fill_n(facts_.begin(), task.initial.facts.size(), FactStatus{true, false});
  for (std::uint32_t fluent = 0; fluent < grounding.updated_fluents.size(); ++fluent) {
    deadline.tick(8);
    ranges_.push_back(Interval::of(initial_value(task, grounding.updated_fluents[fluent])));
  }
  for (const SymbolId id : task.symbol_ids()) {
    const bool is_derived = task.symbols[id].source == Source::kDerived;
    has_facts_.push_back(is_derived || has_initial_facts(task, id));
  }
  reach_fixed_point(deadline);
}

// The grounding has tested static literals. A static formula, such as a disjunction of two, often
// rules out most of its steps, and is tested once here rather than in every pass.
void Reachability::list_possible_steps() {
  std::vector<std::vector<const Condition*>> static_formulas;
  for (const Action& action : task.actions) {
    auto& formulas = static_formulas.emplace_back();
    for (const Condition& condition : action.precondition) {
      if (!condition.parts.empty() && is_static(condition)) formulas.push_back(&condition);
    }
  }
  Binding binding{};
  const auto holds = [&](const Condition* formula) { return test(*formula, binding); };
  for (std::uint32_t step = 0; step < grounding.actions.size(); ++step) {
    deadline.tick();
    const auto& formulas = static_formulas[grounding.actions[step][0]];
    if (!formulas.empty()) bind(step, binding);
    if (std::all_of(formulas.begin(), formulas.end(), holds)) blocked_steps.push_back(step);
  }
}

// The grounding found the steps in an order of reachability, so a few passes are enough.
void Reachability::reach_fixed_point(Deadline& deadline) {
  std::vector<bool> is_repeated;
  for (const Action& action : task.actions)
    is_repeated.push_back(depends_on_the_state(action.effect));
  Buffer<std::uint32_t> repeated_steps(deadline);
  list_possible_steps();
  Binding binding{};
  do {
    has_grown_ = false;
    ++pass_;
    for (const std::uint32_t step : repeated_steps) {
      apply(task.actions[bind(step, binding)].effect, binding);
    }
    std::uint32_t still_blocked = 0;
    for (const std::uint32_t step : blocked_steps) {
      if (!try_step(step, binding)) {
        blocked_steps[still_blocked++] = step;
      } else if (is_repeated[grounding.actions[step][0]]) {
        repeated_steps.push_back(step);
      }
    }
    blocked_steps.resize(still_blocked);
  } while (has_grown_);
}

ActionId Reachability::bind(std::uint32_t step, Binding& binding) const {
  const StepRow row = grounding.actions[step];
  std::copy(row.begin() + 1, row.end(), binding.begin());
  return action_in(row);
}

bool Reachability::try_step(std::uint32_t step, Binding& binding) {
  const ActionId id = bind(step, binding);
  const Action& action = task.actions[id];
  if (!test(action.precondition, binding) || undefined_update(action, binding)) return false;
  may_apply_[id] = true;
  for (std::size_t slot = 0; slot < action.parameters.size(); ++slot) {
    is_argument_[binding[slot]] = true;
  }
  apply(action.effect, binding);
  return true;
}

void Reachability::apply(const Effect& effect, Binding& binding) {
  deadline.tick(4 + 2 * (effect.adds.size() + effect.deletes.size()));
  for (const Pattern& add : effect.adds) {
    FactStatus& fact = facts_[grounding.find_fact(add.ground(binding))];
    if (std::exchange(fact.may_be_true, true)) continue;
    has_facts_[add.symbol] = true;
    has_grown_ = true;
  }
  for (const Pattern& deleted : effect.deletes) {
    const std::uint32_t fact = grounding.find_fact(deleted.ground(binding));
    if (fact != kNone) has_grown_ |= !std::exchange(facts_[fact].may_be_false, true);
  }
  for (const Update& update : effect.updates) apply(update, binding);
  for (const Effect& inner : effect.nested) {
    const auto passes = [&](const Condition& part) { return test(part, binding); };
    scan(task, deadline, inner.variables, inner.conditions, binding, passes, [&] {
      if (!undefined_update(inner, binding)) apply(inner, binding);
      return false;
    });
  }
}

// An update that can happen once is taken to happen any number of times.
void Reachability::apply(const Update& update, const Binding& binding) {
  Interval& known = ranges_[grounding.updated_fluents.find(update.function.ground(binding))];
  const Interval amount = range(update.amount, binding);
  if (updated(update.kind, known, amount).is_empty()) return;
  Interval wider = Interval::everything();
  if (update.kind == Update::kAssign) {
    wider = {std::min(known.low, amount.low), std::max(known.high, amount.high)};
    if (pass_ > kExactPasses && !known.is_empty()) {
      if (wider.low < known.low) wider.low = -Interval::kInfinity;
      if (wider.high > known.high) wider.high = Interval::kInfinity;
    }
  } else if (is_additive(update.kind)) {
    const Interval change = updated(update.kind, Interval::of(0), amount);
    if (change.low >= 0) wider.low = known.low;
    if (change.high <= 0) wider.high = known.high;
  }
  has_grown_ |= wider.low != known.low || wider.high != known.high;
  known = wider;
}

// Only derived atoms that are asked about for the first time can still grow.
std::vector<std::size_t> Reachability::unreachable_goals() {
  std::vector<std::size_t> goals;
  for (std::size_t goal = 0; goal < task.goals.size(); ++goal) {
    if (!may_hold(task.goals[goal], {})) goals.push_back(goal);
  }
  return goals;
}

bool Reachability::may_hold(const Condition& condition, Binding binding) {
  do {
    has_grown_ = false;
    ++pass_;
    if (test(condition, binding)) return true;
  } while (has_grown_);
  return false;
}

bool Reachability::test(const std::vector<Condition>& conditions, Binding& binding) {
  for (const Condition& condition : conditions) {
    if (!test(condition, binding)) return false;
  }
  return true;
}

bool Reachability::test(const Condition& condition, Binding& binding) {
  deadline.tick(3);
  if (const auto truth = fixed_truth(task, condition, binding)) return *truth;
  if (condition.kind == Condition::kAtom) return test_literal(condition, binding);
  if (condition.kind == Condition::kCompare) return test_comparison(condition, binding);
  // A conjunction is an existential condition with no variables, and a disjunction a universal one.
  const bool seeks_witness =
      condition.kind == Condition::kAnd || condition.kind == Condition::kExists;
  const auto goes_on = [&](const Condition& part) { return test(part, binding) == seeks_witness; };
  const bool is_found = scan(task, deadline, condition.variables, condition.parts, binding, goes_on,
                             [] { return true; });
  return is_found == seeks_witness;
}

bool Reachability::test_literal(const Condition& literal, const Binding& binding) {
  const Atom atom = literal.atom.ground(binding);
  if (literal.atom.source == Source::kDerived) {
    return literal.negated || may_derive(literal.atom.symbol, atom);
  }
  const std::uint32_t fact = grounding.find_fact(atom);
  if (fact == kNone) return literal.negated;
  return literal.negated ? facts_[fact].may_be_false : facts_[fact].may_be_true;
}

bool Reachability::test_comparison(const Condition& comparison, const Binding& binding) const {
  Interval left = range(comparison.sides[0], binding);
  Interval right = range(comparison.sides[1], binding);
  const Condition::Relation relation = comparison.relation;
  if (relation == Condition::kEqual) {
    if (comparison.negated) return may_exceed(left, right, true) || may_exceed(right, left, true);
    return may_exceed(left, right, false) && may_exceed(right, left, false);
  }
  const bool is_strict = relation == Condition::kLess || relation == Condition::kGreater;
  if ((relation < Condition::kEqual) != comparison.negated) std::swap(left, right);
  return may_exceed(left, right, is_strict != comparison.negated);
}

// Each atom is tried once in a pass, which also ends the cycles of recursive rules.
bool Reachability::may_derive(SymbolId symbol, Atom atom) {
  const auto [number, is_new] = derived_atoms_.insert(atom);
  if (is_new) derived_.push_back({false, 0});
  if (derived_[number].may_be_true) return true;
  if (std::exchange(derived_[number].pass, pass_) == pass_) return false;
  bool is_derived = derivation_depth_ == kDeepestDerivation;
  ++derivation_depth_;
  Binding binding{};
  for (const std::uint32_t index : task.symbols[symbol].rules) {
    if (is_derived) break;
    const Rule& rule = task.rules[index];
    is_derived = bind_head(task, rule, atom, binding) && test(rule.body, binding);
  }
  --derivation_depth_;
  derived_[number].may_be_true = is_derived;
  has_grown_ |= is_derived;
  return is_derived;
}

Interval Reachability::range(Atom fluent) const {
  const std::uint32_t number = grounding.updated_fluents.find(fluent);
  return number == kNone ? Interval::of(initial_value(task, fluent)) : ranges_[number];
}

Interval Reachability::range(const Expression& expression, const Binding& binding) const {
  deadline.tick(4);
  if (expression.kind == Expression::kNumber) return Interval::of(expression.number);
  if (expression.kind == Expression::kTotalTime) return {0, Interval::kInfinity};
  if (expression.kind == Expression::kFunction) return range(expression.function.ground(binding));
  Interval result = range(expression.operands[0], binding);
  for (std::size_t index = 1; index < expression.operands.size(); ++index) {
    result =
        updated(update_for(expression.kind), result, range(expression.operands[index], binding));
  }
  return result;
}

const Update* Reachability::undefined_update(const Effect& effect, const Binding& binding) const {
  for (const Update& update : effect.updates) {
    const Interval old = range(update.function.ground(binding));
    if (updated(update.kind, old, range(update.amount, binding)).is_empty()) return &update;
  }
  return nullptr;
}

// A durative step must end. But what its end lacks rules out its start only if no step could supply
// it in the meantime.
const Update* Reachability::undefined_update(const Action& action, const Binding& binding) const {
  if (const Update* update = undefined_update(action.effect, binding)) return update;
  for (const Effect& end : action.effect.nested) {
    if (end.moment != Moment::kEnd) continue;
    for (const Update& update : end.updates) {
      const Pattern* fluent = undefined_fluent(update, binding);
      if (fluent && !is_assigned_[fluent->symbol]) return &update;
    }
  }
  return nullptr;
}

const Pattern* Reachability::undefined_fluent(const Expression& expression,
                                              const Binding& binding) const {
  const Pattern* found = nullptr;
  each_expression(expression, [&](const Expression& inner) {
    if (found || inner.kind != Expression::kFunction) return;
    if (range(inner, binding).is_empty()) found = &inner.function;
  });
  return found;
}

const Pattern* Reachability::undefined_fluent(const Update& update, const Binding& binding) const {
  const bool needs_old_value = update.kind != Update::kAssign;
  if (needs_old_value && range(update.function.ground(binding)).is_empty()) return &update.function;
  return undefined_fluent(update.amount, binding);
}

}  // namespace sofai
