#include "labels/object_index.h"

#include <map>

#include "pddl/patterns.h"

namespace sofai {

std::vector<std::uint64_t> object_kinds(const Task& task, Deadline& deadline) {
  std::vector<std::uint64_t> kinds(task.object_names.size());
  for (const auto [object, type] : task.object_declarations) kinds[object] += scramble(1, type);
  for (const SymbolId id : task.symbol_ids()) {
    const Symbol& symbol = task.symbols[id];
    if (symbol.source != Source::kStatic || symbol.positions.size() != 1) continue;
    for (const Atom fact : atoms_of(symbol, task.static_facts)) {
      deadline.tick(2);
      kinds[symbol.argument(fact, 0)] += scramble(2, id);
    }
  }
  return kinds;
}

std::vector<ObjectId> arguments_of(const Task& task, Atom atom) {
  const Symbol& symbol = task.symbols[task.symbol_of(atom)];
  std::vector<ObjectId> objects;
  for (std::size_t place = 0; place < symbol.positions.size(); ++place)
    objects.push_back(symbol.argument(atom, place));
  return objects;
}

ObjectSet::ObjectSet(const Task& task) : is_member_(task.object_names.size()) {
  each_named_object(task, [&](ObjectId object) { add(object); });
}

ObjectIndex::ObjectIndex(const Task& task, Deadline& deadline)
    : kinds(object_kinds(task, deadline)), task_(task), links_(kinds.size()) {
  std::map<std::uint64_t, std::vector<ObjectId>> by_kind;
  for (ObjectId object = task.constant_count; object < kinds.size(); ++object)
    by_kind[kinds[object]].push_back(object);
  for (auto& [kind, objects] : by_kind) of_kind.push_back(std::move(objects));

  for (const Symbol& symbol : task.symbols) {
    std::vector<bool>& is_functional = is_functional_.emplace_back(symbol.positions.size(), true);
    if (symbol.source > Source::kFluent || symbol.positions.size() < 2) continue;
    const Span<Atom> facts =
        atoms_of(symbol, symbol.source == Source::kStatic ? task.static_facts : task.initial.facts);
    for (std::size_t place = 0; place < symbol.positions.size(); ++place) {
      std::vector<char> is_seen(kinds.size());
      for (const Atom fact : facts) {
        deadline.tick(4);
        const ObjectId object = symbol.argument(fact, place);
        if (std::exchange(is_seen[object], true)) is_functional[place] = false;
        links_[object].push_back(fact);
      }
    }
  }
}

void ObjectIndex::add_dependencies(ObjectSet& objects, bool are_static_too,
                                   std::size_t most) const {
  for (std::size_t next = task_.constant_count; next < objects.members().size(); ++next) {
    each_dependency(objects.members()[next], [&](Atom fact) {
      const bool is_static = task_.symbols[task_.symbol_of(fact)].source == Source::kStatic;
      if (objects.members().size() < most && (are_static_too || !is_static))
        objects.add(arguments_of(task_, fact));
    });
  }
}

void ObjectIndex::each_dependency(ObjectId object, const std::function<void(Atom)>& visit) const {
  for (const Atom fact : links_[object]) {
    const SymbolId id = task_.symbol_of(fact);
    const Symbol& symbol = task_.symbols[id];
    for (std::size_t place = 0; place < symbol.positions.size(); ++place) {
      if (is_functional_[id][place] && symbol.argument(fact, place) == object) visit(fact);
    }
  }
}

}  // namespace sofai
