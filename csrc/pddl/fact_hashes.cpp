#include "pddl/fact_hashes.h"

#include "pddl/printer.h"

namespace sofai {

FactHashes fact_hashes(const Task& task) {
  std::vector<std::uint64_t> objects;
  for (const std::string& name : task.object_names.all()) objects.push_back(stable_hash(name));
  const auto hash_atom = [&](Atom atom) {
    const Symbol& symbol = task.symbols[task.symbol_of(atom)];
    std::uint64_t hash = stable_hash(symbol.name);
    for (std::size_t index = 0; index < symbol.types.size(); ++index) {
      hash = mix(mix(hash, index), objects[symbol.argument(atom, index)]);
    }
    return hash;
  };
  FactHashes hashes;
  for (const auto* facts : {&task.static_facts, &task.initial.facts}) {
    for (const Atom atom : *facts) hashes.initial.push_back(hash_atom(atom));
  }
  for (const auto* values : {&task.static_values, &task.initial.values}) {
    for (const auto& [atom, value] : *values) {
      hashes.initial.push_back(stable_hash(number_text(value), hash_atom(atom)));
    }
  }
  for (const Condition& goal : task.goals) {
    if (goal.kind == Condition::kAtom) {
      hashes.goals.push_back(mix(hash_atom(goal.atom.base), goal.negated));
    } else {
      hashes.goals.push_back(stable_hash(Printer(task).text(goal)));
    }
  }
  for (const Constraint& constraint : task.constraints) {
    hashes.goals.push_back(stable_hash(Printer(task).text(constraint)));
  }
  return hashes;
}

}  // namespace sofai
