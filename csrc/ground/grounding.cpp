#include "ground/grounding.h"

#include "support/sort.h"

namespace sofai {
namespace {

// A table of this many atoms for each fact of the problem costs less to fill than hashing saves.
constexpr std::size_t kTableEntriesPerFact = 64;

// Numbers for the atoms of one source. Small symbols come first, and so get the plain table.
KeyNumbers atom_numbers(const Task& task, Source source, Deadline& deadline) {
  const std::size_t facts = task.initial.facts.size() + task.static_facts.size();
  const Atom most = kTableEntriesPerFact * (facts + task.types[kObjectType].objects.size());
  Atom origin = 0;
  Atom dense = 0;
  for (const SymbolId id : task.symbols_by_base) {
    const Symbol& symbol = task.symbols[id];
    if (symbol.source < source) origin = symbol.end();
    if (symbol.source == source && symbol.end() - origin <= most) dense += symbol.size;
  }
  return KeyNumbers(deadline, origin, dense);
}

// A join that starts from the newest facts of one conjunct.
struct SeededJoin {
  ActionId action;
  const Condition* seed;
  Join join;
};

// Calls visit(symbol, its atoms) for each symbol that has some among the sorted atoms.
template <class Visit>
void each_symbol(const Task& task, Span<Atom> atoms, const Visit& visit) {
  for (std::size_t next = 0; next < atoms.size();) {
    const SymbolId symbol = task.symbol_of(atoms[next]);
    const Span<Atom> own = atoms_of(task.symbols[symbol], atoms);
    visit(symbol, own);
    next += own.size();
  }
}

}  // namespace

// Semi-naive evaluation: after the first round, a binding must use a fact from the round before.
Grounding::Grounding(const Task& task, Deadline& deadline)
    : facts(atom_numbers(task, Source::kFluent, deadline)),
      updated_fluents(atom_numbers(task, Source::kFluentValue, deadline)),
      actions(deadline),
      task_(task),
      deadline_(deadline) {
  FactIndex known(task);  // the facts of the rounds so far
  known.load(task.initial.facts);
  for (const Atom atom : task.initial.facts) {
    deadline_.tick(4);
    facts.insert(atom);
  }
  std::size_t known_count = facts.size();

  Binding binding{};
  const auto may_hold = [&](const Condition& condition) {
    if (const auto truth = fixed_truth(task, condition, binding)) return *truth;
    return !is_joinable(condition) || facts.find(condition.atom.ground(binding)) < known_count;
  };
  std::vector<SeededJoin> joins;
  std::vector<std::vector<std::uint32_t>> joins_by_seed(task.symbols.size());
  for (const ActionId id : task.action_ids()) {
    const Action& action = task.actions[id];
    Query query = Query::of(action);
    Join(task, query, known, deadline_).run(known, binding, deadline_, may_hold, [&] {
      add_action(id, binding);
      return false;
    });
    for (const Condition& condition : action.precondition) {
      if (!is_fluent_atom(condition)) continue;
      joins_by_seed[condition.atom.symbol].push_back(joins.size());
      query.seed = &condition;
      joins.push_back({id, &condition, Join(task, query, known, deadline_)});
    }
  }

  std::vector<Atom> newest;
  std::vector<std::uint32_t> due;  // the joins whose seeds have new facts
  while (known_count < facts.size()) {
    const std::size_t old_count = std::exchange(known_count, facts.size());
    newest.clear();
    for (std::uint32_t id = old_count; id < known_count; ++id) newest.push_back(facts[id]);
    sort_within(newest, deadline_);
    due.clear();
    each_symbol(task, newest, [&](SymbolId symbol, Span<Atom> atoms) {
      for (const Atom atom : atoms) known.flip(symbol, atom, deadline_);
      due.insert(due.end(), joins_by_seed[symbol].begin(), joins_by_seed[symbol].end());
    });
    std::sort(due.begin(), due.end());
    for (const std::uint32_t index : due) {
      deadline_.tick(8);
      SeededJoin& seeded = joins[index];
      seeded.join.seeds = atoms_of(task.symbols[seeded.seed->atom.symbol], newest);
      seeded.join.run(known, binding, deadline_, may_hold, [&] {
        // A binding with several new facts is taken only by the join of the first.
        const Condition* earlier = task.actions[seeded.action].precondition.data();
        for (; earlier != seeded.seed; ++earlier) {
          if (!is_fluent_atom(*earlier)) continue;
          if (facts.find(earlier->atom.ground(binding)) >= old_count) return false;
        }
        add_action(seeded.action, binding);
        return false;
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
