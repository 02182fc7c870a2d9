#include "pddl/declarations.h"

#include <algorithm>
#include <utility>

#include "pddl/places.h"
#include "pddl/type_slips.h"
#include "pddl/unsupported.h"
#include "support/sort.h"

namespace sofai {

void add_member(Type& type, ObjectId object) {
  type.members[object / 64] |= std::uint64_t{1} << (object % 64);
  type.objects.push_back(object);
}

void add_to_types(Task& task, const std::vector<ObjectDeclaration>& declarations,
                  Deadline& deadline) {
  const std::size_t words = task.object_names.size() / 64 + 1;
  for (Type& type : task.types) {
    deadline.tick(words);
    type.members.resize(words);
  }
  std::vector<TypeId> pending;
  for (const auto [object, declared] : declarations) {
    // An object that is declared with (either ...) has all of those types.
    pending = task.types[declared].alternatives;
    pending.push_back(kObjectType);
    pending.push_back(declared);
    while (!pending.empty()) {
      deadline.tick();
      Type& type = task.types[pending.back()];
      pending.pop_back();
      if (type.has(object)) continue;
      add_member(type, object);
      pending.insert(pending.end(), type.parents.begin(), type.parents.end());
    }
  }
}

Declarations::Declarations(Task& task, Deadline& deadline) : task_(task), deadline_(deadline) {
  task_.type_names.add("object");
  task_.types.emplace_back();
}

std::string_view Declarations::checked_name(Node node, const char* what) {
  const std::string_view name = node.word();
  if (name.empty() || name[0] == '?' || name[0] == ':') {
    refuse_if_unsupported(node);
    node.fail(std::string("expected the name of ") + what + ", found " + node.shown());
  }
  if (const std::size_t at = name.find_first_of(",`["); at != name.npos) {
    node.fail("a name cannot contain " + quoted(name.substr(at, 1)) + ": " + quoted(name));
  }
  return name;
}

// Calls visit(item, type) for each item of "a b - t c".
template <class Visit>
void Declarations::read_typed_list(Node::Range list, bool declare_types, Visit visit) {
  std::vector<Node> waiting;
  bool is_whole = true;
  const auto flush = [&](TypeId type) {
    for (const Node item : waiting) {
      deadline_.tick(16);
      is_whole &= log.attempt([&] { visit(item, type); });
    }
    waiting.clear();
  };
  const auto flush_as = [&](Node node, std::string_view name) {
    TypeId type = kObjectType;
    log.attempt([&] { type = read_type(node, name, declare_types); });
    flush(type);
  };
  for (auto item = list.first; item != list.last; ++item) {
    const Node node = *item;
    if (node.word() == "-") {
      ++item;
      const bool has_type = item != list.last;
      if (!has_type) {
        flush(kObjectType);
        node.fail("expected a type after '-'");
      }
      flush_as(*item, (*item).word());
    } else if (node.word().substr(0, 1) == "-") {
      flush_as(node, node.word().substr(1));
    } else {
      waiting.push_back(node);
    }
  }
  flush(kObjectType);
  if (!is_whole) throw AlreadyLogged();
}

TypeId Declarations::add_type(Node place, std::string_view name) {
  const TypeId type = task_.type_names.add(name);
  if (type >= kMaxTypes) place.fail("over the limit of " + counted(kMaxTypes, "type"));
  task_.types.resize(task_.type_names.size());
  return type;
}

// A file declares a type by using it, unless the name looks like a slip.
TypeId Declarations::used_type(Node place, std::string_view name) {
  const FirstUse use{place, reading_ != Reading::kProblem};
  if (const TypeId known = task_.type_names.find(name); known != kNone) {
    const auto earlier = undeclared_types_.find(known);
    if (earlier != undeclared_types_.end() && use.is_in_domain && !earlier->second.is_in_domain) {
      earlier->second = use;
    }
    return known;
  }
  deadline_.tick(16 * task_.type_names.size());
  std::string hint = task_.type_names.hint(name);
  for (const char* numbers : {"number", "int", "integer", "real", "float"}) {
    if (hint.empty() && name == numbers) hint = "; only the values of :functions are numbers";
  }
  if (!hint.empty() || reading_ == Reading::kFragment) {
    log.excuse_if_doubted(name);
    place.fail("undeclared type " + quoted(name) + hint);
  }
  const TypeId type = add_type(place, name);
  undeclared_types_.emplace(type, use);
  return type;
}

TypeId Declarations::read_type(Node node, std::string_view name, bool declare) {
  if (!node.is_list()) {
    checked_name(node, "a type");
    return declare ? add_type(node, name) : used_type(node, name);
  }
  if (node.head() != "either" || node.size() < 2) {
    node.fail("expected a type or (either TYPE...), found " + node.shown());
  }
  std::vector<TypeId> alternatives;
  std::string text = "(either";
  for (const Node item : node.after(1)) {
    alternatives.push_back(read_type(item, checked_name(item, "a type"), declare));
    text += " " + task_.type_names[alternatives.back()];
  }
  const TypeId type = add_type(node, text + ")");
  if (task_.types[type].alternatives.empty()) {
    for (const TypeId alternative : alternatives) task_.types[alternative].parents.push_back(type);
    task_.types[type].alternatives = alternatives;
  }
  return type;
}

void Declarations::read_types(Node section) {
  read_typed_list(section.after(1), true, [&](Node item, TypeId parent) {
    const TypeId type = add_type(item, checked_name(item, "a type"));
    std::vector<TypeId> parents = task_.types[parent].alternatives;
    if (parents.empty()) parents.push_back(parent);
    for (const TypeId each : parents) {
      if (each != kObjectType && each != type) task_.types[type].parents.push_back(each);
    }
  });
}

void Declarations::read_constants(Node section) {
  declare_objects(section, constants_);
  task_.constant_count = task_.object_names.size();
}

void Declarations::read_objects(Node section) {
  declare_objects(section, task_.object_declarations);
}

void Declarations::declare_objects(Node section, std::vector<ObjectDeclaration>& declarations) {
  read_typed_list(section.after(1), false, [&](Node item, TypeId type) {
    const ObjectId object = task_.object_names.add(checked_name(item, "an object"));
    declarations.push_back({object, type});
  });
}

std::vector<Variable> Declarations::read_variables(Node::Range list, std::size_t first_slot) {
  std::vector<Variable> variables;
  read_typed_list(list, false, [&](Node item, TypeId type) {
    if (item.word().size() < 2 || item.word()[0] != '?') {
      refuse_if_unsupported(item);
      item.fail("expected a variable such as ?x, found " + item.shown());
    }
    const std::size_t slot = first_slot + variables.size();
    if (slot >= kMaxVariables) item.fail("over the limit of " + counted(kMaxVariables, "variable"));
    types_of_variables_.insert(type);
    variables.push_back({std::string(item.word()), type, static_cast<std::uint32_t>(slot)});
  });
  return variables;
}

void Declarations::read_symbols(Node section, bool functions) {
  if (functions) return read_functions(section);
  for (const Node item : section.after(1)) declare_symbol(item, kPredicates);
}

// A type goes for all the functions since the one before it. Without one they are numeric.
void Declarations::read_functions(Node section) {
  std::vector<Node> waiting;
  const auto declare_waiting = [&](TypeId type) {
    for (const Node item : std::exchange(waiting, {})) {
      declare_symbol(item, type == kNone ? kFunctions : kObjectFluents, type);
    }
  };
  std::string_view previous;
  for (const Node item : section.after(1)) {
    const bool follows_dash = std::exchange(previous, item.word()) == "-";
    if (item.word() == "-") continue;
    const bool is_type = item.is_list()
                             ? follows_dash && item.head() == "either"
                             : follows_dash || item.word()[0] == '-' || item.word() == "number";
    if (is_type) {
      TypeId type = kNone;
      if (!log.attempt([&] { type = read_value_type(item); })) {
        for (const Node function : std::exchange(waiting, {})) log.doubt(function.head());
      }
      declare_waiting(type);
    } else {
      waiting.push_back(item);
    }
  }
  declare_waiting(kNone);
}

// It is kNone for numbers.
TypeId Declarations::read_value_type(Node node) {
  if (node.is_list()) return read_type(node, "", false);
  const std::string_view name = node.word().substr(node.word()[0] == '-');
  if (name == "number") return kNone;
  const TypeId type = task_.type_names.find(name);
  if (type != kNone) return type;
  log.excuse_if_doubted(name);
  node.fail("expected 'number' or a declared type, found " + quoted(name) +
            task_.type_names.hint(name));
}

void Declarations::declare_symbol(Node item, Kind kind, TypeId value_type) {
  if (log.attempt([&] { read_symbol(item, kind, value_type); })) return;
  log.doubt(item.is_list() ? item.head() : item.word());
}

void Declarations::read_symbol(Node item, Kind kind, TypeId value_type) {
  const char* const what = kind == kPredicates ? "a predicate" : "a function";
  refuse_if_unsupported(item);
  item.expect_list(what);
  std::vector<TypeId> types;
  for (const Variable& each : read_variables(item.after(1), 0)) types.push_back(each.type);
  if (kind == kObjectFluents) types.push_back(value_type);
  add(item, checked_name(item[0], what), std::move(types), kind);
}

SymbolId Declarations::add_symbol(Node place, std::string_view name, std::vector<TypeId> types,
                                  bool function) {
  return add(place, name, std::move(types), function ? kFunctions : kPredicates);
}

SymbolId Declarations::add_object_fluent(Node place, std::string_view name,
                                         std::vector<TypeId> types) {
  return add(place, name, std::move(types), kObjectFluents);
}

SymbolId Declarations::add(Node place, std::string_view name, std::vector<TypeId> types,
                           Kind kind) {
  deadline_.tick(32);
  if (const SymbolId known = find(name, kind); known != kNone) {
    if (task_.symbols[known].types.size() == types.size()) return known;
    place.fail(quoted(name) + " is declared twice, with different numbers of arguments");
  }
  const bool is_taken = kind == kObjectFluents
                            ? find(name, kPredicates) != kNone || find(name, kFunctions) != kNone
                            : find(name, kObjectFluents) != kNone;
  if (is_taken) {
    place.fail(quoted(name) + " is an object fluent, so no predicate or number can have that name");
  }
  tables_[kind].names.add(name);
  const SymbolId id(task_.symbols.size());
  tables_[kind].ids.push_back(id);
  places_.push_back(place);
  Symbol& symbol = task_.symbols.emplace_back();
  symbol.name = name;
  symbol.positions.resize(types.size());
  symbol.types = std::move(types);
  symbol.source = kind == kFunctions ? Source::kStaticValue : Source::kStatic;
  if (kind == kObjectFluents) symbol.role = Symbol::kObjectFluent;
  return id;
}

bool Declarations::is_subtype(TypeId type, TypeId wider) const {
  if (wider == kObjectType || supertypes_of(task_, type, deadline_)[wider]) return true;
  const std::vector<TypeId>& alternatives = task_.types[type].alternatives;
  const auto is_below = [&](TypeId each) { return is_subtype(each, wider); };
  return !alternatives.empty() && std::all_of(alternatives.begin(), alternatives.end(), is_below);
}

bool Declarations::is_declared_as(ObjectId object, TypeId type) const {
  const auto says_so = [&](ObjectDeclaration each) {
    deadline_.tick();
    return each.object == object && is_subtype(each.type, type);
  };
  const std::vector<ObjectDeclaration>& others = task_.object_declarations;
  return std::any_of(constants_.begin(), constants_.end(), says_so) ||
         std::any_of(others.begin(), others.end(), says_so);
}

// An object that is declared twice, or with (either ...), may have any two types.
bool Declarations::may_share_objects(TypeId one, TypeId other) const {
  const std::vector<ObjectDeclaration>& objects = task_.object_declarations;
  if (constants_.size() + objects.size() > task_.object_names.size()) return true;
  const auto has_several_types = [&](ObjectDeclaration each) {
    deadline_.tick();
    return !task_.types[each.type].alternatives.empty();
  };
  if (std::any_of(constants_.begin(), constants_.end(), has_several_types) ||
      std::any_of(objects.begin(), objects.end(), has_several_types)) {
    return true;
  }
  for (const TypeId type : task_.type_ids()) {
    if (is_subtype(type, one) && is_subtype(type, other)) return true;
  }
  return false;
}

void Declarations::close_types() {
  std::vector<ObjectDeclaration> all = constants_;
  all.insert(all.end(), task_.object_declarations.begin(), task_.object_declarations.end());
  sort_within(all, deadline_, [](const auto& a, const auto& b) { return a.object < b.object; });
  add_to_types(task_, all, deadline_);
}

SymbolId Declarations::find_symbol(std::string_view name, bool function) const {
  return find(name, function ? kFunctions : kPredicates);
}

SymbolId Declarations::find(std::string_view name, Kind kind) const {
  const std::uint32_t index = tables_[kind].names.find(name);
  return index == kNone ? kNone : tables_[kind].ids[index];
}

SymbolId Declarations::symbol(Node name, bool function) const {
  const SymbolId symbol = find_symbol(name.word(), function);
  if (symbol != kNone) return symbol;
  const std::string kind = function ? "function" : "predicate";
  if (name.is_list()) name.fail("expected a " + kind + ", found " + name.shown());
  if (find_object_fluent(name.word()) != kNone) {
    name.fail(name.shown() + " is an object fluent, so its value is " +
              (function ? "not a number" : "compared with = and set with assign"));
  }
  log.excuse_if_doubted(name.word());
  std::string hint = tables_[function].names.hint(name.word());
  if (hint.empty()) hint = tables_[kObjectFluents].names.hint(name.word());
  name.fail("undeclared " + kind + " " + name.shown() + hint);
}

ObjectId Declarations::object(Node name) {
  const ObjectId object = task_.object_names.find(name.word());
  if (object != kNone) return object;
  if (name.is_list() && has_object_fluents() && find_object_fluent(name.head()) == kNone) {
    name.fail("expected an object or an object fluent, found " + name.shown() +
              tables_[kObjectFluents].names.hint(name.head()));
  }
  checked_name(name, "an object");
  log.excuse_if_doubted(name.word());
  if (reading_ == Reading::kLoneDomain) return await_object(name);
  std::string hint = task_.object_names.hint(name.word());
  if (hint.empty() && reading_ == Reading::kDomain) {
    hint = "; a variable starts with '?', and an object that the domain names goes in :constants";
  }
  name.fail("undeclared object " + name.shown() + hint);
}

ObjectId Declarations::await_object(Node name) {
  if (++awaited_count_ <= kMostFindingsOfAKind) {
    const std::string near = task_.object_names.nearest(name.word());
    const bool is_near_a_constant = task_.object_names.find(near) < task_.constant_count;
    task_.warnings.push_back(name.where() + ": " + name.shown() +
                             " is not among the :constants, so each problem has to declare it" +
                             (is_near_a_constant ? task_.object_names.hint(name.word()) : ""));
  }
  const ObjectId object = task_.object_names.add(name.word());
  task_.object_declarations.push_back({object, kObjectType});
  return object;
}

}  // namespace sofai
