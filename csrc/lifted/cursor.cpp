#include "lifted/cursor.h"

#include "pddl/missing_values.h"
#include "support/sort.h"

namespace sofai::lifted {
namespace {

void symmetric_difference(const std::vector<Atom>& one, const std::vector<Atom>& other,
                          std::vector<Atom>& result) {
  result.clear();
  std::set_symmetric_difference(one.begin(), one.end(), other.begin(), other.end(),
                                std::back_inserter(result));
}

template <class Items, class Test>
void erase_if(Items& items, const Test& test) {
  items.erase(std::remove_if(items.begin(), items.end(), test), items.end());
}

bool has_earlier_fluent(const Value& a, const Value& b) { return a.first < b.first; }

}  // namespace

Cursor::Cursor(const Task& task, Deadline& deadline)
    : task(task), matcher(task, deadline), deadline_(deadline) {
  matcher.load(task.initial);
}

State Cursor::whole_state() const {
  deadline_.tick(task.initial.facts.size() + task.initial.values.size());
  State state;
  symmetric_difference(task.initial.facts, difference_.facts, state.facts);
  std::set_union(difference_.values.begin(), difference_.values.end(), task.initial.values.begin(),
                 task.initial.values.end(), std::back_inserter(state.values), has_earlier_fluent);
  return state;
}

void Cursor::move_to(const Difference& other) {
  symmetric_difference(difference_.facts, other.facts, flips_);
  deadline_.tick(8 + other.facts.size() / 2 + 8 * (flips_.size() + other.values.size()));
  matcher.world.begin(change_);
  for (const Atom atom : flips_) (has(atom) ? change_.deletes : change_.adds).push_back(atom);
  for (const Value& value : difference_.values) {
    change_.values.emplace_back(value.first, initial_value(task, value.first));
  }
  change_.values.insert(change_.values.end(), other.values.begin(), other.values.end());
  matcher.commit(change_);
  difference_ = other;
}

bool Cursor::try_step(ActionId id, Span<ObjectId> arguments) {
  const Action& action = task.actions[id];
  std::copy(arguments.begin(), arguments.end(), binding_.begin());
  if (!matcher.holds(action.precondition, binding_) || !change_of(action, binding_)) return false;
  flips_.clear();
  std::merge(change_.adds.begin(), change_.adds.end(), change_.deletes.begin(),
             change_.deletes.end(), std::back_inserter(flips_));
  deadline_.tick(8 + difference_.facts.size() / 2 + 8 * (flips_.size() + change_.values.size()));
  symmetric_difference(difference_.facts, flips_, merged_);
  difference_.facts.swap(merged_);
  if (!change_.values.empty()) note_values(change_.values);
  matcher.commit(change_);
  return true;
}

void Cursor::take(const Plan& steps) {
  for (std::size_t step = 0; step < steps.size(); ++step) {
    try_step(steps.action(step), steps.arguments(step));
  }
}

// It leaves out the counters that states leave out.
const Change* Cursor::change_of(const Action& action, Binding& binding) {
  if (!matcher.world.predict(action, binding, change_)) return nullptr;
  deadline_.tick(4 + 2 * (change_.adds.size() + change_.deletes.size()));
  std::vector<Atom>& adds = change_.adds;
  sort_unique(adds, deadline_);
  sort_unique(change_.deletes, deadline_);
  erase_if(change_.deletes, [&](Atom atom) {
    return !has(atom) || std::binary_search(adds.begin(), adds.end(), atom);
  });
  erase_if(adds, [&](Atom atom) { return has(atom); });
  erase_if(change_.values, [&](const Value& value) {
    return task.symbols[task.symbol_of(value.first)].is_tally ||
           matcher.world.value(value.first) == value.second;
  });
  const bool is_idle = adds.empty() && change_.deletes.empty() && change_.values.empty();
  return is_idle ? nullptr : &change_;
}

// They must be sorted.
void Cursor::note_values(const std::vector<Value>& new_values) {
  std::vector<Value>& values = difference_.values;
  deadline_.tick(values.size() / 2);
  merged_values_.clear();
  auto old = values.begin();
  for (const Value& value : new_values) {
    while (old != values.end() && old->first < value.first) merged_values_.push_back(*old++);
    if (old != values.end() && old->first == value.first) ++old;
    if (value.second != initial_value(task, value.first)) merged_values_.push_back(value);
  }
  merged_values_.insert(merged_values_.end(), old, values.end());
  values.swap(merged_values_);
}

Slots witnesses_of(const Action& action) {
  Slots mentioned;
  const auto note_slot = [&](std::uint32_t slot) { mentioned.set(slot); };
  const auto note = [&](const Pattern& pattern) {
    for (const Term term : pattern.terms) {
      if (term.is_variable) note_slot(term.index);
    }
  };
  each_effect(action.effect, [&](const Effect& effect) {
    for (const Condition& condition : effect.conditions) each_slot(condition, note_slot);
    for (const Pattern& atom : effect.adds) note(atom);
    for (const Pattern& atom : effect.deletes) note(atom);
    for (const Update& update : effect.updates) {
      note(update.function);
      each_expression(update.amount, [&](const Expression& part) { note(part.function); });
    }
  });
  return ~mentioned;
}

}  // namespace sofai::lifted
