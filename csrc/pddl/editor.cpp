#include "pddl/editor.h"

#include <cmath>

#include "pddl/analysis.h"
#include "pddl/blaming.h"
#include "pddl/clock.h"
#include "pddl/declarations.h"
#include "pddl/fragments.h"
#include "pddl/initial_state.h"
#include "pddl/numbering.h"
#include "pddl/patterns.h"
#include "pddl/type_slips.h"

namespace sofai {
namespace {

// Whether the parser would read `name`, which is in lower case, as the name of one object.
bool is_object_name(const std::string& name, Deadline& deadline) {
  try {
    const Document document("", name, deadline);
    return Declarations::checked_name(document.top()[0], "an object") == name && name[0] != '-';
  } catch (const ParseError&) {
    return false;
  }
}

// Whether a list with no lists inside it, such as (and) or (> fuel 1), is more than an atom.
bool is_connective(std::string_view word) {
  const auto& relations = Condition::kRelations;
  return word == "and" || word == "or" ||
         std::find(std::begin(relations), std::end(relations), word) != std::end(relations);
}

std::vector<ObjectId> objects_in(const Pattern& ground) {
  std::vector<ObjectId> objects;
  objects.reserve(ground.terms.size());
  for (const Term term : ground.terms) objects.push_back(term.index);
  return objects;
}

bool have_same_atom(const Condition& one, const Condition& other) {
  return one.kind == other.kind && one.atom.symbol == other.atom.symbol &&
         objects_in(one.atom) == objects_in(other.atom);
}

// Such a function may turn into a tally once it has a value.
bool has_counter_without_value(const Task& task) {
  return std::any_of(task.symbols.begin(), task.symbols.end(), [&](const Symbol& symbol) {
    const auto is_its = [&](const Value& value) { return value.first == symbol.base; };
    const std::vector<Value>& values = task.initial.values;
    return symbol.source == Source::kFluentValue && symbol.types.empty() && !symbol.is_tally &&
           symbol.role != Symbol::kMark && std::none_of(values.begin(), values.end(), is_its);
  });
}

// Of several changes to one function, the first counts. `values` ends up sorted.
void overwrite_values(std::vector<Value>& values, std::vector<Value> changes) {
  if (changes.empty()) return;
  changes.insert(changes.end(), values.begin(), values.end());
  const auto is_before = [](const Value& a, const Value& b) { return a.first < b.first; };
  const auto is_same = [](const Value& a, const Value& b) { return a.first == b.first; };
  std::stable_sort(changes.begin(), changes.end(), is_before);
  changes.erase(std::unique(changes.begin(), changes.end(), is_same), changes.end());
  values = std::move(changes);
}

}  // namespace

NamedAtom named_atom(std::string_view text, Deadline& deadline) {
  return blaming(text, [&] { return read_atom(text, deadline); });
}

NamedChange named_change(std::string_view text, Deadline& deadline) {
  return blaming(text, [&] { return read_change(text, deadline); });
}

TypeId find_type(const Task& task, std::string_view name) {
  const TypeId type = task.type_names.find(name);
  if (type != kNone) return type;
  throw EditError("undeclared type " + quoted(name) + task.type_names.hint(name));
}

bool have_same_steps(const Task& one, const Task& other) {
  const auto same_objects = [](const Type& a, const Type& b) { return a.objects == b.objects; };
  return one.domain_digest == other.domain_digest &&
         one.object_names.all() == other.object_names.all() &&
         std::equal(one.types.begin(), one.types.end(), other.types.begin(), other.types.end(),
                    same_objects);
}

TaskEditor::TaskEditor(const Task& base, Deadline& deadline)
    : base_(base), deadline_(deadline), state_(&base.initial), task_(base) {
  task_.warnings = base.domain_slips;  // the others are about the base task's problem
}

void TaskEditor::add_object(std::string_view name, std::string_view type_name) {
  const std::string stored = in_lower_case(name);
  if (!is_object_name(stored, deadline_)) {
    throw EditError(quoted(name) + " cannot be the name of an object");
  }
  if (task_.object_names.find(stored) != kNone) {
    throw EditError("the object " + quoted(name) + " is declared already");
  }
  const TypeId type = find_type(task_, type_name);
  const ObjectId object = task_.object_names.add(stored);
  task_.object_declarations.push_back({object, type});
  add_to_types(task_, {{object, type}}, deadline_);
  extend_timed_values(object);
}

void TaskEditor::remove_object(std::string_view name) {
  const ObjectId object = find_object(name);
  removed_.resize(task_.object_names.size());
  removed_[object] = true;
}

void TaskEditor::add_fact(const NamedAtom& fact) {
  if (fact.size() > 1 && is_object_fluent(fact)) {
    blaming(fact, [&] { find_symbol(fact, false); });
    return set_object_value({fact.begin(), fact.end() - 1}, fact.back());
  }
  blaming(fact, [&] { append_named(fact, false, 0, facts_); });
}

void TaskEditor::remove_fact(const NamedAtom& fact) {
  AtomList list;
  blaming(fact, [&] { append_named(fact, false, 0, list); });
  const SymbolId id = list.entries[0].symbol;
  if (!fits_positions(id, list.arguments.data())) return;  // no state has this fact
  removed_facts_[base_.symbols[id].atom(list.arguments.data())] = 1;
}

void TaskEditor::set_value(const NamedAtom& function, double value) {
  blaming(function, [&] { append_named(function, true, value + 0.0, values_); });  // never -0
  if (!std::isfinite(value)) {
    throw EditError("the value of " + quoted(function[0]) + " must be a finite number");
  }
}

void TaskEditor::set_goals(const std::vector<Goal>& goals) {
  has_new_goals_ = true;
  task_.goals.clear();
  drop_constraints_of(Constraint::kGoal);
  std::optional<FragmentReader> reader;
  for (const Goal& goal : goals) {
    if (const NamedLiteral* named = std::get_if<NamedLiteral>(&goal)) {
      blaming(named->atom, [&] { add_goal(literal(*named)); });
      continue;
    }
    const std::string& text = std::get<std::string>(goal);
    if (std::count(text.begin(), text.end(), '(') <= 1) {
      NamedAtom atom = named_atom(text, deadline_);
      if (atom.empty() || !is_connective(atom[0])) {
        blaming(text, [&] { add_goal(literal({std::move(atom), false})); });
        continue;
      }
    }
    if (!reader) reader.emplace(task_, deadline_);
    blaming(text, [&] {
      for (Condition& part : reader->goals(text)) add_goal(std::move(part));
    });
  }
  if (reader) refuse_wrong_arguments();
  needs_new_numbers_ |=
      !task_.constraints.empty() && task_.constraints.back().section == Constraint::kGoal;
}

// Finds the wrong types inside constraints and compound goals. Those of the base task may stay.
void TaskEditor::refuse_wrong_arguments() const {
  const std::vector<Finding> slips = find_wrong_arguments_in_goals(task_, deadline_);
  if (slips.empty()) return;
  const std::vector<Finding> old_slips = find_wrong_arguments_in_goals(base_, deadline_);
  for (const Finding& slip : slips) {
    const auto is_same = [&](const Finding& old) { return old.message == slip.message; };
    if (std::none_of(old_slips.begin(), old_slips.end(), is_same)) throw EditError(slip.message);
  }
}

void TaskEditor::set_metric(std::string_view text) {
  has_new_metric_ = true;
  blaming(text, [&] { task_.metric = FragmentReader(task_, deadline_).metric(text); });
}

Condition TaskEditor::literal(const NamedLiteral& named) const {
  Condition condition;
  condition.kind = Condition::kAtom;
  condition.negated = named.negated;
  condition.atom.symbol = find_symbol(named.atom, false);
  condition.atom.terms.reserve(named.atom.size() - 1);
  for (std::size_t index = 1; index < named.atom.size(); ++index) {
    condition.atom.terms.push_back({false, find_object(named.atom[index])});
  }
  return condition;
}

// A goal with an object of the wrong type is refused, unless the base task has it already.
void TaskEditor::add_goal(Condition goal) {
  deadline_.tick(8);
  if (goal.kind == Condition::kAtom) {
    const Symbol& symbol = task_.symbols[goal.atom.symbol];
    const auto is_same = [&](const Condition& old) { return have_same_atom(old, goal); };
    for (std::size_t index = 0; index < symbol.types.size(); ++index) {
      const ObjectId object = goal.atom.terms[index].index;
      if (task_.types[symbol.types[index]].has(object)) continue;
      if (std::any_of(base_.goals.begin(), base_.goals.end(), is_same)) break;
      throw EditError(wrong_type_message(task_, symbol, index, object));
    }
  }
  task_.goals.push_back(std::move(goal));
}

Task TaskEditor::finish() {
  // Of several values for one function the first is stored, so the latest change goes first.
  std::reverse(values_.entries.begin(), values_.entries.end());
  replace_object_values();
  if (has_new_clock_) check_clock();
  if (!keeps_numbers()) {
    number_anew();
    return std::move(task_);
  }
  task_.initial = *state_;
  change_facts_in_place();
  if (!values_.entries.empty()) change_values_in_place();
  if (has_new_goals_) compile_literal_goals();
  if (has_new_goals_ || has_new_clock_ || !values_.entries.empty()) find_features(task_);
  return std::move(task_);
}

// Whether the atoms' numbers and the compiled actions of the base task still serve.
bool TaskEditor::keeps_numbers() const {
  if (task_.object_names.size() != base_.object_names.size() || !removed_.empty()) return false;
  if (needs_new_numbers_ || has_new_metric_ || has_counter_without_value(base_)) return false;
  for (const AtomList* list : {&facts_, &values_}) {
    for (const AtomList::Entry& entry : list->entries) {
      const ObjectId* arguments = list->arguments.data() + entry.first_argument;
      if (!fits_positions(entry.symbol, arguments)) return false;
    }
  }
  if (!has_new_goals_) return true;
  // Any other goal may read a counter, which states must then hold.
  const auto is_literal = [](const Condition& goal) { return goal.kind == Condition::kAtom; };
  const auto has_number = [&](const Condition& goal) {
    return is_literal(goal) && fits_positions(goal.atom.symbol, objects_in(goal.atom).data());
  };
  return task_.symbols.size() == base_.symbols.size() &&
         std::all_of(base_.goals.begin(), base_.goals.end(), is_literal) &&
         std::all_of(task_.goals.begin(), task_.goals.end(), has_number);
}

bool TaskEditor::fits_positions(SymbolId symbol, const ObjectId* arguments) const {
  for (const Symbol::Position& position : task_.symbols[symbol].positions) {
    if (*arguments < position.low || *arguments > position.high) return false;
    ++arguments;
  }
  return true;
}

void TaskEditor::change_facts_in_place() {
  const auto is_gone = [&](Atom fact) { return removed_facts_.find(fact) != nullptr; };
  const auto change = [&](Source source, std::vector<Atom>& facts, FactSet& set) {
    deadline_.tick(facts.size());
    facts.erase(std::remove_if(facts.begin(), facts.end(), is_gone), facts.end());
    const std::size_t kept = facts.size();
    for (const AtomList::Entry& entry : facts_.entries) {
      const Symbol& symbol = task_.symbols[entry.symbol];
      if (symbol.source != source) continue;
      facts.push_back(symbol.atom(facts_.arguments.data() + entry.first_argument));
    }
    std::sort(facts.begin() + kept, facts.end());
    std::inplace_merge(facts.begin(), facts.begin() + kept, facts.end());
    facts.erase(std::unique(facts.begin(), facts.end()), facts.end());
    set.clear();
    for (const Atom fact : facts) set.insert(fact);
  };
  change(Source::kStatic, task_.static_facts, task_.static_set);
  change(Source::kFluent, task_.initial.facts, task_.initial_set);
}

void TaskEditor::change_values_in_place() {
  std::vector<Value> statics, fluents, tallies;
  for (const AtomList::Entry& entry : values_.entries) {
    const Symbol& symbol = task_.symbols[entry.symbol];
    const Value value{symbol.atom(values_.arguments.data() + entry.first_argument), entry.value};
    if (symbol.source == Source::kStaticValue) {
      statics.push_back(value);
    } else if (symbol.is_tally) {
      tallies.push_back(value);
    } else {
      fluents.push_back(value);
    }
  }
  for (auto value = statics.rbegin(); value != statics.rend(); ++value) {
    task_.static_value_map[value->first] = value->second;
  }
  overwrite_values(task_.static_values, std::move(statics));
  overwrite_values(task_.initial.values, std::move(fluents));
  overwrite_values(task_.tallies, std::move(tallies));
}

void TaskEditor::compile_literal_goals() {
  for (Condition& goal : task_.goals) {
    const Symbol& symbol = task_.symbols[goal.atom.symbol];
    goal.atom.source = symbol.source;
    goal.atom.base = symbol.atom(objects_in(goal.atom).data());
  }
  drop_repeated_goals(task_, deadline_);
}

void TaskEditor::number_anew() {
  append_base_atoms();
  if (!removed_.empty()) drop_removed_objects();
  drop_unused_marks();
  widen_positions(facts_);
  widen_positions(values_);
  find_tallies(task_);
  try {
    number_atoms(task_, facts_.entries.size(), deadline_);
  } catch (const TooManyAtoms& error) {
    throw EditError(error.what());
  }
  store_initial_state();
  drop_repeated_goals(task_, deadline_);
  find_features(task_);
}

// Also checks the number of arguments. An object fluent is a function, or with its value a fact.
SymbolId TaskEditor::find_symbol(const NamedAtom& atom, bool function) const {
  const char* const kind = function ? "function" : "predicate";
  if (atom.empty()) throw EditError(std::string("expected the name of a ") + kind);
  const std::string name = in_lower_case(atom[0]);
  deadline_.tick(task_.symbols.size());
  const auto is_of_its_kind = [&](const Symbol& symbol) {
    return symbol.is_function() == function || symbol.role == Symbol::kObjectFluent;
  };
  for (const SymbolId id : task_.symbol_ids()) {
    const Symbol& symbol = task_.symbols[id];
    if (!is_of_its_kind(symbol) || symbol.name != name) continue;
    const bool has_objects = symbol.role == Symbol::kObjectFluent;
    const std::size_t arity = symbol.types.size() - (has_objects && function);
    if (arity == atom.size() - 1) return id;
    if (has_objects && !function) {
      throw EditError(quoted(name) + " is an object fluent, whose value belongs in `values`");
    }
    throw EditError(quoted(name) + " takes " + counted(arity, "argument") + ", not " +
                    std::to_string(atom.size() - 1));
  }
  Names known;
  for (const Symbol& symbol : task_.symbols) {
    if (is_of_its_kind(symbol)) known.add(symbol.name);
  }
  throw EditError(std::string("undeclared ") + kind + " " + quoted(name) + known.hint(name));
}

ObjectId TaskEditor::find_object(std::string_view name) const {
  const ObjectId object = task_.object_names.find(name);
  if (object != kNone) return object;
  throw EditError("undeclared object " + quoted(name) + task_.object_names.hint(name));
}

ObjectId TaskEditor::find_argument(const Symbol& symbol, std::size_t index,
                                   std::string_view name) const {
  const ObjectId object = find_object(name);
  if (task_.types[symbol.types[index]].has(object)) return object;
  throw EditError(wrong_type_message(task_, symbol, index, object));
}

void TaskEditor::append_named(const NamedAtom& atom, bool function, double value,
                              AtomList& list) const {
  const SymbolId id = find_symbol(atom, function);
  const Symbol& symbol = task_.symbols[id];
  if (symbol.source == Source::kDerived) {
    throw EditError("the derived predicate " + quoted(symbol.name) + " cannot be set");
  }
  if (function && !symbol.is_function()) {
    throw EditError("the value of " + quoted(symbol.name) + " is the name of an object");
  }
  const std::size_t first_argument = list.arguments.size();
  for (std::size_t index = 0; index < symbol.types.size(); ++index) {
    list.arguments.push_back(find_argument(symbol, index, atom[index + 1]));
  }
  list.entries.push_back({id, first_argument, value});
}

void TaskEditor::append_numbered(Atom atom, double value, AtomList& list) const {
  deadline_.tick(4);
  const SymbolId id = base_.symbol_of(atom);
  const Symbol& symbol = base_.symbols[id];
  list.entries.push_back({id, list.arguments.size(), value});
  for (std::size_t index = 0; index < symbol.positions.size(); ++index) {
    list.arguments.push_back(symbol.argument(atom, index));
  }
}

void TaskEditor::append_base_atoms() {
  for (const auto* facts : {&base_.static_facts, &state_->facts}) {
    for (const Atom fact : *facts) {
      if (!removed_facts_.find(fact)) append_numbered(fact, 0, facts_);
    }
  }
  for (const auto* values : {&base_.static_values, &state_->values, &base_.tallies}) {
    for (const auto& [function, value] : *values) append_numbered(function, value, values_);
  }
}

void TaskEditor::require_removable() const {
  const auto require_kept = [&](ObjectId object) {
    if (!is_removed(object)) return;
    throw EditError("the object " + quoted(task_.object_names[object]) +
                    " cannot be removed, because the domain or the metric names it");
  };
  each_named_object(task_, require_kept);
  for (const RunningStep& step : task_.running) {
    for (const ObjectId object : step.arguments) {
      if (!is_removed(object)) continue;
      throw EditError("the object " + quoted(task_.object_names[object]) +
                      " cannot be removed while " + text_of(task_, step) +
                      " runs; say that this step has failed");
    }
  }
}

void TaskEditor::drop_removed_objects() {
  require_removable();
  std::vector<ObjectId> new_ids(task_.object_names.size(), kNone);
  Names kept;
  for (ObjectId object = 0; object < new_ids.size(); ++object) {
    deadline_.tick(16);
    if (!is_removed(object)) new_ids[object] = kept.add(task_.object_names[object]);
  }
  task_.object_names = std::move(kept);
  renumber_declarations(new_ids);
  renumber_formulas(new_ids);
  renumber_running_steps(new_ids);
  renumber_atoms(new_ids, facts_);
  renumber_atoms(new_ids, values_);
  for (Symbol& symbol : task_.symbols) symbol.positions.assign(symbol.types.size(), {});
}

void TaskEditor::renumber_declarations(const std::vector<ObjectId>& new_ids) {
  std::vector<ObjectDeclaration> declarations;
  for (const auto [object, type] : task_.object_declarations) {
    if (new_ids[object] != kNone) declarations.push_back({new_ids[object], type});
  }
  task_.object_declarations = std::move(declarations);
  for (Type& type : task_.types) {
    deadline_.tick(1 + type.objects.size());
    std::vector<ObjectId> old_objects;
    old_objects.swap(type.objects);
    std::fill(type.members.begin(), type.members.end(), 0);
    for (const ObjectId object : old_objects) {
      if (new_ids[object] != kNone) add_member(type, new_ids[object]);
    }
  }
}

// Drops the goals, the constraints, the timed literals and the prior uses that name a removed
// object.
void TaskEditor::renumber_formulas(const std::vector<ObjectId>& new_ids) {
  bool names_removed_object = false;
  const auto renumber = [&](Pattern& pattern) {
    deadline_.tick();
    for (Term& term : pattern.terms) {
      if (term.is_variable) continue;
      term.index = new_ids[term.index];
      names_removed_object |= term.index == kNone;
    }
  };
  each_pattern_of_domain(task_, renumber);
  if (task_.metric) each_pattern_of_expression(task_.metric->expression, renumber);
  std::vector<Condition> goals;
  for (Condition& goal : task_.goals) {
    names_removed_object = false;
    each_pattern_of_condition(goal, renumber);
    if (!names_removed_object) goals.push_back(std::move(goal));
  }
  task_.goals = std::move(goals);
  std::vector<Constraint> constraints;
  for (Constraint& constraint : task_.constraints) {
    names_removed_object = false;
    if (constraint.section != Constraint::kDomain) each_pattern_of_constraint(constraint, renumber);
    if (!names_removed_object) constraints.push_back(std::move(constraint));
  }
  task_.constraints = std::move(constraints);
  std::vector<TimedLiteral> literals;
  for (TimedLiteral& literal : task_.timed_literals) {
    names_removed_object = false;
    renumber(pattern_of(literal));
    if (!names_removed_object) literals.push_back(std::move(literal));
  }
  task_.timed_literals = std::move(literals);
  std::vector<PriorUse> uses;
  for (PriorUse& use : task_.prior_uses) {
    names_removed_object = false;
    renumber(use.atom);
    if (!names_removed_object) uses.push_back(std::move(use));
  }
  task_.prior_uses = std::move(uses);
}

// Drops the atoms that name a removed object.
void TaskEditor::renumber_atoms(const std::vector<ObjectId>& new_ids, AtomList& list) const {
  deadline_.tick(list.arguments.size());
  for (ObjectId& object : list.arguments) object = new_ids[object];
  const auto names_removed_object = [&](const AtomList::Entry& entry) {
    const auto first = list.arguments.begin() + entry.first_argument;
    const auto last = first + task_.symbols[entry.symbol].types.size();
    return std::find(first, last, kNone) != last;
  };
  auto& entries = list.entries;
  entries.erase(std::remove_if(entries.begin(), entries.end(), names_removed_object),
                entries.end());
}

void TaskEditor::widen_positions(const AtomList& list) {
  deadline_.tick(list.arguments.size());
  for (const AtomList::Entry& entry : list.entries) {
    std::vector<Symbol::Position>& positions = task_.symbols[entry.symbol].positions;
    for (std::size_t index = 0; index < positions.size(); ++index) {
      positions[index].include(list.arguments[entry.first_argument + index]);
    }
  }
}

void TaskEditor::store_initial_state() {
  InitialStateBuilder builder(task_, deadline_);
  for (const AtomList::Entry& fact : facts_.entries) {
    builder.add_fact(fact.symbol, facts_.arguments.data() + fact.first_argument);
  }
  for (const AtomList::Entry& entry : values_.entries) {
    builder.add_value(entry.symbol, values_.arguments.data() + entry.first_argument, entry.value);
  }
  builder.finish();
}

}  // namespace sofai
