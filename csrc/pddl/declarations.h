// The names that a task declares: types, objects, predicates and functions.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "pddl/error_log.h"
#include "pddl/task.h"

namespace sofai {

// Adds an object that has a higher number than all of the type's members.
void add_member(Type& type, ObjectId object);

// Makes each object a member of its declared type and of that type's ancestors. The objects must
// come in ascending order, after all that are members already.
void add_to_types(Task& task, const std::vector<ObjectDeclaration>& declarations,
                  Deadline& deadline);

class Declarations {
 public:
  // What is being read. Only the two files may use a type that is not declared.
  enum class Reading { kFragment, kDomain, kLoneDomain, kProblem };

  // Of an undeclared type. A use in the domain counts before any in the problem.
  struct FirstUse {
    Node place;
    bool is_in_domain;
  };

  Declarations(Task& task, Deadline& deadline);

  ErrorLog log;  // for all the readers of a task

  // A domain that is read without a problem may also name objects that a problem has to declare.
  void start(Reading reading) { reading_ = reading; }
  bool is_reading_fragment() const { return reading_ == Reading::kFragment; }

  void read_types(Node section);
  void read_constants(Node section);
  void read_objects(Node section);  // after all constants
  void read_symbols(Node section, bool functions);
  std::vector<Variable> read_variables(Node::Range list, std::size_t first_slot);
  SymbolId add_symbol(Node place, std::string_view name, std::vector<TypeId> types, bool function);
  // The last of the types is that of its value.
  SymbolId add_object_fluent(Node place, std::string_view name, std::vector<TypeId> types);

  // Fills each type's members. No type or object can be declared afterwards.
  void close_types();

  SymbolId find_symbol(std::string_view name, bool function) const;  // or kNone
  SymbolId symbol(Node name, bool function) const;
  bool has_object_fluents() const { return !tables_[kObjectFluents].ids.empty(); }
  SymbolId find_object_fluent(std::string_view name) const { return find(name, kObjectFluents); }
  ObjectId object(Node name);
  Node place(SymbolId symbol) const { return places_[symbol]; }

  // These three go by the declarations, and so need no closed types.
  bool is_subtype(TypeId type, TypeId wider) const;
  bool is_declared_as(ObjectId object, TypeId type) const;
  bool may_share_objects(TypeId one, TypeId other) const;

  const std::map<TypeId, FirstUse>& undeclared_types() const { return undeclared_types_; }
  const std::set<TypeId>& types_of_variables() const { return types_of_variables_; }
  // The objects after these are the ones that a lone domain leaves to its problems.
  ObjectId typed_object_count() const { return task_.object_names.size() - awaited_count_; }

  static std::string_view checked_name(Node node, const char* what);

 private:
  enum Kind { kPredicates, kFunctions, kObjectFluents };

  struct Table {
    Names names;
    std::vector<SymbolId> ids;
  };

  template <class Visit>
  void read_typed_list(Node::Range list, bool declare_types, Visit visit);
  void declare_objects(Node section, std::vector<ObjectDeclaration>& declarations);
  void read_functions(Node section);
  void declare_symbol(Node item, Kind kind, TypeId value_type = kNone);
  void read_symbol(Node item, Kind kind, TypeId value_type);
  SymbolId add(Node place, std::string_view name, std::vector<TypeId> types, Kind kind);
  SymbolId find(std::string_view name, Kind kind) const;
  TypeId read_value_type(Node node);
  TypeId read_type(Node node, std::string_view name, bool declare);
  TypeId used_type(Node place, std::string_view name);
  TypeId add_type(Node place, std::string_view name);
  ObjectId await_object(Node name);

  Task& task_;
  Deadline& deadline_;
  Table tables_[3];  // by kind
  std::vector<Node> places_;
  std::vector<ObjectDeclaration> constants_;
  Reading reading_ = Reading::kFragment;
  std::map<TypeId, FirstUse> undeclared_types_;
  std::set<TypeId> types_of_variables_;
  ObjectId awaited_count_ = 0;
};

}  // namespace sofai
