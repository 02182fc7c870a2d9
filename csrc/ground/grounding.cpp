#include "ground/grounding.h"

#include "support/sort.h"

namespace sofai {
namespace {

// A table of this many atoms for each fact of the problem costs less to fill than hashing saves.
constexpr std::size_t kTableEntriesPerFact = 64;

// Numbers for the atoms of one source. Small symbols come first, and so get the plain table.
KeyNumbers atom_numbers(const Task& task, Source source, Resources& resources) {
  const std::size_t facts = task.initial.facts.size() + task.static_facts.size();
  const Atom most = kTableEntriesPerFact * (facts + task.types[kObjectType].objects.size());
  Atom origin = 0;
  Atom dense = 0;
  for (const SymbolId id : task.symbols_by_base) {
    const Symbol& symbol = task.symbols[id];
    if (symbol.source < source) origin = symbol.end();
    if (symbol.source == source && symbol.end() - origin <= most) dense += symbol.size;
  }
  return KeyNumbers(resources, origin, dense);
}

// A join that starts from the newest facts of one conjunct.
struct SeededJoin {
  ActionId action;
  const Condition* seed;
  Join join;
};

}  // namespace

// Semi-naive evaluation: after the first round, a binding must use a fact from the round before.
Grounding::Grounding(const Task& task, Resources& resources)
    : facts(atom_numbers(task, Source::kFluent, resources)),
      updated_fluents(atom_numbers(task, Source::kFluentValue, resources)),
      actions(resources),
      task_(task),
      deadline_(resources.deadline) {
  std::vector<Atom> known = task.initial.facts;
  for (const Atom atom : known) {
    deadline_.tick(4);
    facts.insert(atom);
  }
  Binding binding{};
  const auto may_hold = [&](const Condition& condition) {
    if (const auto truth = fixed_truth(task, condition, binding)) return *truth;
    return !is_joinable(condition) || facts.find(condition.atom.ground(binding)) < known.size();
  };
  std::vector<SeededJoin> joins;
  for (ActionId id = 0; id < task.actions.size(); ++id) {
    const Action& action = task.actions[id];
    const auto emit = [&] { add_action(id, binding); };
    Join(task, action, deadline_).run(known, {}, binding, deadline_, may_hold, emit);
    for (const Condition& condition : action.precondition) {
      if (!is_fluent_atom(condition)) continue;
      joins.push_back({id, &condition, Join(task, action, deadline_, &condition)});
    }
  }
  // `known`, `newest` and the joins' indexes each hold an atom about once.
  Reservation lists(resources);
  std::vector<Atom> newest;
  while (known.size() < facts.size()) {
    lists.grow_to(4 * sizeof(Atom) * facts.size());
    const std::size_t old_count = known.size();
    newest.clear();
    for (std::uint32_t id = old_count; id < facts.size(); ++id) newest.push_back(facts[id]);
    sort_within(newest, deadline_);
    known.insert(known.end(), newest.begin(), newest.end());
    std::inplace_merge(known.begin(), known.begin() + old_count, known.end());
    deadline_.tick(known.size() / 4);
    for (SeededJoin& seeded : joins) {
      deadline_.tick(8);
      seeded.join.run(known, newest, binding, deadline_, may_hold, [&] {
        // A binding with several new facts is taken only by the join of the first.
        const Condition* earlier = task.actions[seeded.action].precondition.data();
        for (; earlier != seeded.seed; ++earlier) {
          if (!is_fluent_atom(*earlier)) continue;
          if (facts.find(earlier->atom.ground(binding)) >= old_count) return;
        }
        add_action(seeded.action, binding);
      });
    }
  }
}

std::vector<Atom> Grounding::unreached_goals() const {
  std::vector<Atom> atoms;
  for (const Condition& goal : task_.goals) {
    if (is_fluent_atom(goal) && find_fact(goal.atom.base) == kNone) atoms.push_back(goal.atom.base);
  }
  return atoms;
}

void Grounding::add_action(ActionId id, Binding& binding) {
  const Action& action = task_.actions[id];
  std::array<std::uint32_t, kMaxVariables + 1> row;
  row[0] = id;
  std::copy_n(binding.begin(), action.parameters.size(), row.begin() + 1);
  actions.push_back({row.data(), action.parameters.size() + 1});
  reach(action.effect, binding);
}

void Grounding::reach(const Effect& effect, Binding& binding) {
  deadline_.tick(8 + 2 * effect.adds.size());
  for (const Pattern& add : effect.adds) facts.insert(add.ground(binding));
  for (const Update& update : effect.updates) {
    updated_fluents.insert(update.function.ground(binding));
  }
  const auto may_hold = [&](const Condition& part) {
    return fixed_truth(task_, part, binding) != false;
  };
  for (const Effect& inner : effect.nested) {
    scan(task_, deadline_, inner.variables, inner.conditions, binding, may_hold, [&] {
      reach(inner, binding);
      return false;
    });
  }
}

}  // namespace sofai
