#include "pddl/numbering.h"

#include <tuple>

namespace sofai {
namespace {

// A fact set gives one bit to each of this many atoms, and hashes the rest. The first part is 2
// KiB, which is quick to copy for any task. The second keeps the size linear in that of the
// problem.
constexpr Atom kLeastDenseAtoms = 16384;
constexpr Atom kDenseAtomsPerFact = 256;

// Calls visit(pattern, types) on every pattern, with the type of each variable slot there.
template <class Visit>
class PatternWalk {
 public:
  PatternWalk(Task& task, Visit visit) : visit_(visit) {
    each_schema(task, [&](Action& action) {
      walk(action.parameters, action.precondition);
      walk(action.effect);
    });
    for (Constraint& constraint : task.constraints) walk(constraint);
    if (task.step_count) visit_(*task.step_count, types_);
    for (Rule& rule : task.rules) {
      walk(rule.parameters, rule.body);
      visit_(rule.head, types_);
    }
    for (TimedLiteral& literal : task.timed_literals) walk(literal.effect);
    for (PriorUse& use : task.prior_uses) visit_(use.atom, types_);
    walk({}, task.goals);
    if (task.metric) walk(task.metric->expression);
  }

 private:
  void walk(Expression& expression) {
    each_expression(expression, [&](Expression& inner) {
      if (inner.kind == Expression::kFunction) visit_(inner.function, types_);
    });
  }

  void walk(const std::vector<Variable>& variables, std::vector<Condition>& conditions) {
    for (const Variable& variable : variables) types_[variable.slot] = variable.type;
    for (Condition& condition : conditions) {
      if (condition.kind == Condition::kAtom) visit_(condition.atom, types_);
      for (Expression& side : condition.sides) walk(side);
      walk(condition.variables, condition.parts);
    }
  }

  void walk(Constraint& constraint) {
    for (const Variable& variable : constraint.variables) types_[variable.slot] = variable.type;
    for (auto* own : {&constraint.violations, &constraint.broken}) {
      if (*own) visit_(**own, types_);
    }
    for (Modality& part : constraint.parts) {
      walk(part.variables, part.first);
      walk(part.variables, part.second);
      for (auto* mark : {&part.seen, &part.waits, &part.due}) {
        if (*mark) visit_(**mark, types_);
      }
    }
  }

  void walk(Effect& effect) {
    walk(effect.variables, effect.conditions);
    for (Pattern& pattern : effect.adds) visit_(pattern, types_);
    for (Pattern& pattern : effect.deletes) visit_(pattern, types_);
    for (Update& update : effect.updates) {
      visit_(update.function, types_);
      walk(update.amount);
    }
    for (Effect& inner : effect.nested) walk(inner);
  }

  Visit visit_;
  Binding types_{};
};

// Makes the symbol's positions include every object that the pattern can put there.
void widen(Task& task, const Pattern& pattern, const Binding& types) {
  Symbol::Position* position = task.symbols[pattern.symbol].positions.data();
  for (const Term term : pattern.terms) {
    if (!term.is_variable) {
      position->include(term.index);
    } else if (const auto& objects = task.types[types[term.index]].objects; !objects.empty()) {
      position->include(objects.front());
      position->include(objects.back());
    }
    ++position;
  }
}

// Lays out the bit fields of the symbol's arguments, with the last argument in the lowest bits.
void pack(Symbol& symbol, SymbolId id) {
  int bits = 0;
  for (auto position = symbol.positions.rbegin(); position != symbol.positions.rend(); ++position) {
    if (position->low == kNone) position->low = 0;
    position->shift = bits;
    position->mask = 0;
    while (position->mask < position->high - position->low) {
      position->mask = 2 * position->mask + 1;
      ++bits;
    }
  }
  if (bits > kMaxAtomBits) {
    throw TooManyAtoms(id, quoted(symbol.name) + " is over the limit of 2^" +
                               std::to_string(kMaxAtomBits) +
                               " possible atoms; give its arguments narrower types");
  }
  symbol.size = Atom{1} << bits;
}

void compile(const Task& task, Pattern& pattern) {
  const Symbol& symbol = task.symbols[pattern.symbol];
  pattern.source = symbol.source;
  pattern.base = symbol.base;
  pattern.first = {};  // a derived task compiles its patterns again
  pattern.rest.clear();
  std::size_t fields = 0;
  for (std::size_t index = 0; index < pattern.terms.size(); ++index) {
    const Term term = pattern.terms[index];
    const Symbol::Position& position = symbol.positions[index];
    pattern.base -= Atom{position.low} << position.shift;  // wraps, and `ground` wraps back
    if (!term.is_variable) {
      pattern.base += Atom{term.index} << position.shift;
      continue;
    }
    const Pattern::Field field{static_cast<std::uint8_t>(term.index),
                               static_cast<std::uint8_t>(position.shift)};
    if (fields < pattern.first.size()) {
      pattern.first[fields] = field;
    } else {
      pattern.rest.push_back(field);
    }
    ++fields;
  }
}

// An empty set for the atoms of one source. Its smallest symbols get bits, up to `most_bits`.
FactSet fact_set(const Task& task, Source source, Atom most_bits) {
  Atom origin = 0, dense = 0;
  for (const SymbolId id : task.symbols_by_base) {
    const Symbol& symbol = task.symbols[id];
    if (symbol.source < source) origin = symbol.end();
    if (symbol.source == source && symbol.end() - origin <= most_bits) dense += symbol.size;
  }
  return FactSet(origin, dense);
}

}  // namespace

void number_atoms(Task& task, std::size_t fact_count, Deadline& deadline) {
  PatternWalk(task, [&](Pattern& pattern, const Binding& types) {
    deadline.tick(4);
    widen(task, pattern, types);
  });
  for (const SymbolId id : task.symbol_ids()) {
    pack(task.symbols[id], id);
  }
  std::vector<SymbolId>& order = task.symbols_by_base;
  order.clear();
  for (const SymbolId id : task.symbol_ids()) order.push_back(id);
  std::sort(order.begin(), order.end(), [&](SymbolId a, SymbolId b) {
    return std::tie(task.symbols[a].source, task.symbols[a].size, a) <
           std::tie(task.symbols[b].source, task.symbols[b].size, b);
  });
  Atom next = 0;
  for (const SymbolId id : order) {
    task.symbols[id].base = next;
    next = task.symbols[id].end();
    if (next >> 63) throw TooManyAtoms(id, "the task is over the limit of 2^63 atoms");
  }
  PatternWalk(task, [&](Pattern& pattern, const Binding&) {
    deadline.tick(4);
    compile(task, pattern);
  });
  const Atom most_bits = kLeastDenseAtoms + kDenseAtomsPerFact * fact_count;
  task.static_set = fact_set(task, Source::kStatic, most_bits);
  task.initial_set = fact_set(task, Source::kFluent, most_bits);
}

}  // namespace sofai
