#include "hybrid/symmetry.h"

#include "ground/numeric.h"
#include "pddl/patterns.h"

namespace sofai::hybrid {

Symmetry::Symmetry(const Task& task, Deadline& deadline)
    : task_(task), deadline_(deadline), signatures_(task.object_names.size()) {
  for (const auto [object, type] : task.object_declarations)
    signatures_[object] += scramble(1, type);
  for (const Atom fact : task.static_facts) sign(fact, 0);
  for (const auto& [fluent, value] : task.static_values) sign(fluent, bits_of(value));

  const auto single_out = [&](ObjectId object) { signatures_[object] += scramble(2, object); };
  const auto single_out_all = [&](const Pattern& pattern) {
    for (const Term term : pattern.terms) {
      if (!term.is_variable) single_out(term.index);
    }
  };
  each_named_object(task, single_out);
  for (const Constraint& each : task.constraints) each_pattern_of_constraint(each, single_out_all);
  for (const TimedLiteral& literal : task.timed_literals) single_out_all(pattern_of(literal));
  for (const Condition& goal : task.goals) {
    if (goal.kind == Condition::kAtom) {
      sign(goal.atom.base, 1 + goal.negated);
    } else {
      each_pattern_of_condition(goal, single_out_all);
    }
  }
  static_signatures_ = signatures_;
}

void Symmetry::enter(const Snapshot& snapshot) {
  signatures_ = static_signatures_;
  kinds_.clear();
  for (const Atom fact : snapshot.state.facts) sign(fact, 0);
  for (const auto& [fluent, value] : snapshot.state.values) sign(fluent, bits_of(value));
  for (const OngoingStep& step : snapshot.steps) {
    sign(mix(scramble(3, step.action), bits_of(step.timing.start)), step.arguments);
  }
}

bool Symmetry::is_first_of_its_kind(ActionId action, Span<ObjectId> arguments) {
  deadline_.tick(4 + arguments.size());
  std::uint64_t kind = scramble(4, action);
  for (const ObjectId object : arguments) {
    const auto first_place =
        std::find(arguments.begin(), arguments.end(), object) - arguments.begin();
    kind = mix(mix(kind, signatures_[object]), first_place);
  }
  return !std::exchange(kinds_[kind >> 1], true);
}

void Symmetry::sign(Atom atom, std::uint64_t value) {
  const SymbolId id = task_.symbol_of(atom);
  const Symbol& symbol = task_.symbols[id];
  objects_.clear();
  for (std::size_t index = 0; index < symbol.positions.size(); ++index) {
    objects_.push_back(symbol.argument(atom, index));
  }
  sign(mix(scramble(5, id), value), objects_);
}

// Each object is signed with the others by name, and with a blank in its own places.
void Symmetry::sign(std::uint64_t relation, Span<ObjectId> objects) {
  deadline_.tick(4 + objects.size() * objects.size());
  for (const ObjectId own : objects) {
    std::uint64_t hash = relation;
    for (const ObjectId object : objects) hash = mix(hash, object == own ? 0 : object + 1);
    signatures_[own] += scramble(hash, 0);
  }
}

}  // namespace sofai::hybrid
