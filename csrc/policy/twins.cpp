#include "policy/twins.h"

#include "policy/difference.h"

namespace sofai {
namespace {

enum Role : std::uint64_t { kFact = 1, kGoal, kNegatedGoal, kTypeTag, kItself };

}  // namespace

// An object's signature is a sum over its atoms, each with the object itself taken out.
Twins::Twins(const Task& task, Span<ObjectId> constants, Deadline& deadline)
    : task_(task),
      deadline_(deadline),
      places_(task.object_names.size()),
      facts_(task.initial.facts),
      signatures_(places_.size()),
      filed_under_(places_.size()),
      changed_(places_.size()),
      is_representative_(places_.size()) {
  const auto add = [&](Atom atom, std::uint64_t role) {
    deadline.tick(4);
    sign_atom(atom, role, true);
  };
  for (const Atom fact : task.static_facts) add(fact, kFact);
  for (const Atom fact : facts_) add(fact, kFact);
  for (const auto& [fluent, value] : task.static_values) add(fluent, std::hash<double>()(value));
  for (const Condition& goal : task.goals) add(goal.atom.base, goal.negated ? kNegatedGoal : kGoal);
  for (const TypeId type : task.type_ids()) {
    deadline.tick(task.types[type].objects.size());
    for (const ObjectId object : task.types[type].objects)
      sign(object, scramble(kTypeTag, type), true);
  }
  for (const ObjectId constant : constants) sign(constant, scramble(kItself, constant), true);
  count_places();
  // In ascending order, each object goes to the end of its class, which is quick.
  for (ObjectId object = 0; object < places_.size(); ++object) {
    deadline.tick(16);
    reclassify(object);
  }
}

void Twins::count_places() {
  for (const Action& action : task_.actions) {
    for (ObjectId object = 0; object < places_.size(); ++object) {
      deadline_.tick(1 + action.parameters.size());
      std::uint32_t places = 0;
      for (const Variable& each : action.parameters) places += task_.types[each.type].has(object);
      places_[object] = std::max(places_[object], places);
    }
  }
}

const std::vector<char>& Twins::representatives(const State& state, Span<ObjectId> apart) {
  each_difference(facts_, state.facts,
                  [&](Atom fact, bool is_true) { sign_atom(fact, kFact, is_true); });
  facts_ = state.facts;
  for (const ObjectId object : apart_) sign(object, scramble(kItself, object), false);
  apart_.assign(apart.begin(), apart.end());
  for (const ObjectId object : apart_) sign(object, scramble(kItself, object), true);
  deadline_.tick(facts_.size() / 4);
  while (!changed_.empty()) {
    deadline_.tick(16);
    reclassify(changed_.pop());
  }
  return is_representative_;
}

void Twins::sign_atom(Atom atom, std::uint64_t role, bool is_present) {
  const Symbol& symbol = task_.symbols[task_.symbol_of(atom)];
  for (std::size_t index = 0; index < symbol.positions.size(); ++index) {
    const Symbol::Position& position = symbol.positions[index];
    const ObjectId object = symbol.argument(atom, index);
    const Atom others = atom - (Atom{object - position.low} << position.shift);
    sign(object, scramble(scramble(role, index), others), is_present);
  }
}

void Twins::sign(ObjectId object, std::uint64_t hash, bool is_present) {
  signatures_[object] += is_present ? hash : -hash;
  changed_.insert(object);
}

void Twins::reclassify(ObjectId object) {
  std::optional<std::uint64_t>& filed_under = filed_under_[object];
  if (filed_under == signatures_[object]) return;
  if (filed_under) {
    std::vector<ObjectId>& former = classes_[*filed_under];
    former.erase(std::lower_bound(former.begin(), former.end(), object));
    choose_among(former);
    if (former.empty()) classes_.erase(*filed_under);
  }
  filed_under = signatures_[object];
  std::vector<ObjectId>& twins = classes_[*filed_under];
  twins.insert(std::lower_bound(twins.begin(), twins.end(), object), object);
  is_representative_[object] = false;
  choose_among(twins);
}

// One object has come or gone, so at most the one after the representatives has lost its place.
void Twins::choose_among(const std::vector<ObjectId>& twins) {
  if (twins.empty()) return;
  const std::size_t needed = places_[twins[0]];
  for (std::size_t rank = 0; rank < twins.size() && rank <= needed; ++rank) {
    is_representative_[twins[rank]] = rank < needed;
  }
}

}  // namespace sofai
