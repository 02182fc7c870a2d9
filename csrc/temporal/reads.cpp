#include "temporal/reads.h"

#include "pddl/object_fluents.h"

namespace sofai {

void Reads::clear() {
  found.clear();
  derived_.clear();
  pending_.clear();
  has_skipped = false;
}

void Reads::add(const Expression& expression, const Binding& binding) {
  each_fluent_read(expression, binding,
                   [&](Atom fluent) { found.push_back({fluent, Read::kAny}); });
}

void Reads::add(const Condition& condition, Binding& binding, bool is_needed) {
  deadline_.tick(2);
  if (found.size() > kMaxAtomsAtOnce) {
    throw std::length_error("a step reads over " + counted(kMaxAtomsAtOnce, "atom"));
  }
  for (const Expression& side : condition.sides) add(side, binding);
  if (!condition.parts.empty()) add_parts(condition, binding, is_needed);
  if (condition.kind != Condition::kAtom) return;
  const Atom atom = condition.atom.ground(binding);
  if (condition.atom.source == Source::kDerived) {
    add_derived(condition.atom, atom, is_needed && !condition.negated);
  }
  if (condition.atom.source != Source::kFluent) return;
  const Read::Need need = condition.negated ? Read::kFalse : Read::kTrue;
  found.push_back({atom, is_needed ? need : Read::kAny});
}

void Reads::add_parts(const Condition& compound, Binding& binding, bool is_needed) {
  if (world && is_literal_with_terms(task_, compound)) return add_with_terms(compound, binding);
  const bool are_conjuncts =
      compound.kind == Condition::kAnd || compound.kind == Condition::kExists;
  const auto is_open = [&](const Condition& part) {
    const bool settles = skips_settled_ && fixed_truth(task_, part, binding) == !are_conjuncts;
    has_skipped |= settles;
    return !settles;
  };
  const auto can_change = [&](const Condition& part) { return !fixed_truth(task_, part, binding); };
  const std::vector<Condition>& parts = compound.parts;
  scan(task_, deadline_, compound.variables, parts, binding, is_open, [&] {
    const bool has_choice =
        compound.kind == Condition::kExists ||
        (!are_conjuncts && std::count_if(parts.begin(), parts.end(), can_change) > 1);
    for (const Condition& part : parts) add(part, binding, is_needed && !has_choice);
    return false;
  });
}

// It follows only the values that the terms have.
void Reads::add_with_terms(const Condition& literal, Binding& binding) {
  const auto gives_value = [&](const Condition& part) {
    add(part, binding, /*is_needed=*/false);
    if (part.kind != Condition::kAtom) return false;
    const Atom atom = part.atom.ground(binding);
    return part.atom.source == Source::kStatic ? task_.static_set.contains(atom) : world->has(atom);
  };
  scan(task_, deadline_, literal.variables, literal.parts, binding, gives_value,
       [] { return false; });
}

// A chain of derivations can be as long as the task is large, so it is followed without recursion.
void Reads::add_derived(const Pattern& pattern, Atom atom, bool is_needed) {
  if (std::exchange(derived_[atom], true)) return;
  const bool has_choice = task_.symbols[pattern.symbol].rules.size() > 1;
  pending_.push_back({pattern.symbol, atom, is_needed && !has_choice});
  if (pending_.size() > 1) return;  // an outer call is working through them
  Binding binding{};
  for (std::size_t next = 0; next < pending_.size(); ++next) {
    const auto [symbol, head, needs_body] = pending_[next];
    for (const std::uint32_t index : task_.symbols[symbol].rules) {
      const Rule& rule = task_.rules[index];
      if (!bind_head(task_, rule, head, binding)) continue;
      for (const Condition& part : rule.body) add(part, binding, needs_body);
    }
  }
  pending_.clear();
}

}  // namespace sofai
