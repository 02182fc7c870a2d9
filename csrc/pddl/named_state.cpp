#include "pddl/named_state.h"

#include <stdexcept>

namespace sofai {
namespace {

bool have_same_atoms(const Symbol& one, const Symbol& other) {
  const auto same_range = [](const Symbol::Position& a, const Symbol::Position& b) {
    return a.low == b.low && a.high == b.high;
  };
  return one.base == other.base && one.source == other.source && one.is_tally == other.is_tally &&
         (one.role == Symbol::kDeclared || one.name == other.name) &&
         std::equal(one.positions.begin(), one.positions.end(), other.positions.begin(),
                    other.positions.end(), same_range);
}

// Nothing for an atom that this task's states leave out.
std::optional<Atom> number_in_states(const Task& task, const NamedAtom& atom, Source source) {
  const auto is_its_symbol = [&](const Symbol& symbol) {
    return symbol.is_function() == (source == Source::kFluentValue) &&
           symbol.types.size() + 1 == atom.size() && symbol.name == atom[0];
  };
  const auto symbol = std::find_if(task.symbols.begin(), task.symbols.end(), is_its_symbol);
  if (symbol == task.symbols.end()) {
    const bool is_mark = atom[0].find(kMarkSign) != std::string::npos;  // of another constraint
    if (is_mark) return std::nullopt;
    throw std::length_error("the state is of another domain");
  }
  if (symbol->is_tally || symbol->source != source) return std::nullopt;
  std::vector<ObjectId> arguments;
  for (std::size_t index = 1; index < atom.size(); ++index) {
    arguments.push_back(task.object_names.find(atom[index]));
    if (arguments.back() == kNone) return std::nullopt;
  }
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Symbol::Position& position = symbol->positions[index];
    if (arguments[index] >= position.low && arguments[index] <= position.high) continue;
    throw std::length_error("the state has " + quoted(atom[0]) + " of " + quoted(atom[index + 1]) +
                            ", which no state of this task can have");
  }
  return symbol->atom(arguments.data());
}

}  // namespace

bool have_same_states(const Task& one, const Task& other) {
  return one.domain_digest == other.domain_digest &&
         one.object_names.all() == other.object_names.all() &&
         std::equal(one.symbols.begin(), one.symbols.end(), other.symbols.begin(),
                    other.symbols.end(), have_same_atoms);
}

NamedAtom named(const Task& task, Atom atom) {
  const Symbol& symbol = task.symbols[task.symbol_of(atom)];
  NamedAtom names{symbol.name};
  for (std::size_t index = 0; index < symbol.types.size(); ++index) {
    names.push_back(task.object_names[symbol.argument(atom, index)]);
  }
  return names;
}

NamedState named(const Task& task, const State& state) {
  NamedState result;
  for (const Atom fact : state.facts) result.facts.push_back(named(task, fact));
  for (const auto& [fluent, value] : state.values) {
    result.values.emplace_back(named(task, fluent), value);
  }
  return result;
}

State numbered(const Task& task, const NamedState& state) {
  State result;
  for (const NamedAtom& fact : state.facts) {
    if (const auto atom = number_in_states(task, fact, Source::kFluent)) {
      result.facts.push_back(*atom);
    }
  }
  for (const auto& [function, value] : state.values) {
    if (const auto atom = number_in_states(task, function, Source::kFluentValue)) {
      result.values.emplace_back(*atom, value);
    }
  }
  // A counter that only this task's goal reads was left out of the state, and starts anew.
  for (const Value& initial : task.initial.values) {
    const Symbol& symbol = task.symbols[task.symbol_of(initial.first)];
    if (!symbol.types.empty() || symbol.role == Symbol::kMark) continue;
    const auto is_it = [&](const Value& value) { return value.first == initial.first; };
    if (std::none_of(result.values.begin(), result.values.end(), is_it)) {
      result.values.push_back(initial);
    }
  }
  std::sort(result.facts.begin(), result.facts.end());
  std::sort(result.values.begin(), result.values.end());
  return result;
}

State adopted(const Task& task, const Task& owner, const State& state) {
  if (have_same_states(task, owner)) return state;
  State result = numbered(task, named(owner, state));
  const auto is_missing = [&](Atom atom) {
    const SymbolId id = task.symbol_of(atom);
    return task.symbols[id].role != Symbol::kMark && id < owner.symbols.size() &&
           owner.symbols[id].source != task.symbols[id].source;
  };
  for (const Atom fact : task.initial.facts) {
    if (is_missing(fact)) result.facts.push_back(fact);
  }
  for (const Value& value : task.initial.values) {
    if (is_missing(value.first)) result.values.push_back(value);
  }
  std::sort(result.facts.begin(), result.facts.end());
  std::sort(result.values.begin(), result.values.end());
  result.values.erase(std::unique(result.values.begin(), result.values.end()), result.values.end());
  return result;
}

std::uint64_t hash_by_names(const Task& task, const State& state) {
  SymbolId id = kNone;  // the atoms of one symbol lie together
  const auto hash_of_atom = [&](Atom atom) {
    if (id == kNone || atom >= task.symbols[id].end()) id = task.symbol_of(atom);
    const Symbol& symbol = task.symbols[id];
    std::uint64_t hash =
        symbol.role == Symbol::kMark ? stable_hash(symbol.name) : std::uint64_t{id};
    for (std::size_t index = 0; index < symbol.positions.size(); ++index) {
      hash = mix(hash, stable_hash(task.object_names[symbol.argument(atom, index)]));
    }
    return hash;
  };
  std::uint64_t sum = 0;
  for (const Atom fact : state.facts) sum += scramble(hash_of_atom(fact), 0);
  for (const auto& [fluent, value] : state.values) {
    sum += scramble(hash_of_atom(fluent), std::hash<double>()(value));
  }
  return sum;
}

}  // namespace sofai
