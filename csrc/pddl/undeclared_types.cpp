#include "pddl/undeclared_types.h"

#include <algorithm>

#include "pddl/patterns.h"
#include "pddl/places.h"
#include "pddl/uses.h"

namespace sofai {
namespace {

// Fails where an undeclared type would have to be related to another for the task to make sense.
class RelationFinder {
 public:
  RelationFinder(const Task& task, const Declarations& declarations, Deadline& deadline)
      : task_(task),
        declarations_(declarations),
        undeclared_(declarations.undeclared_types()),
        deadline_(deadline) {}

  void run() {
    each_use(task_, [&](const Use& use) {
      if (use.role != Use::kEquated) check_use(use);
    });
    for (const auto* facts : {&task_.static_facts, &task_.initial.facts}) {
      for (const Atom fact : *facts) check_atom(fact);
    }
    for (const auto* values : {&task_.static_values, &task_.initial.values, &task_.tallies}) {
      for (const Value& value : *values) check_atom(value.first);
    }
    check_empty_types();
  }

 private:
  void check_use(const Use& use) const {
    const Symbol& symbol = task_.symbols[use.pattern.symbol];
    for (std::size_t index = 0; index < symbol.types.size(); ++index) {
      const Term term = use.pattern.terms[index];
      if (term.is_variable) {
        check_variable(use.scope[term.index]->type, symbol, index);
      } else {
        check_object(term.index, symbol, index);
      }
    }
  }

  void check_atom(Atom atom) const {
    const Symbol& symbol = task_.symbols[task_.symbol_of(atom)];
    for (std::size_t index = 0; index < symbol.types.size(); ++index) {
      check_object(symbol.argument(atom, index), symbol, index);
    }
  }

  void check_variable(TypeId type, const Symbol& symbol, std::size_t index) const {
    deadline_.tick();
    const TypeId wanted = symbol.types[index];
    if (includes(wanted, type) || includes(type, wanted)) return;
    const std::string doubt = "a variable of type " + task_.type_names[type] + " stands where " +
                              quoted(symbol.name) + " takes " + task_.type_names[wanted];
    fail_if_undeclared(type, doubt);
    fail_if_undeclared(wanted, doubt);
  }

  void check_object(ObjectId object, const Symbol& symbol, std::size_t index) const {
    deadline_.tick();
    const TypeId wanted = symbol.types[index];
    if (task_.types[wanted].has(object) || object >= declarations_.typed_object_count()) return;
    fail_if_either_is_undeclared(object, wanted,
                                 quoted(task_.object_names[object]) + " stands where " +
                                     quoted(symbol.name) + " takes " + task_.type_names[wanted]);
  }

  // Variables whose type has no objects may be meant for those of the problem's objects that no
  // typed variable takes.
  void check_empty_types() const {
    const std::set<TypeId>& wanted = declarations_.types_of_variables();
    const ObjectId end = declarations_.typed_object_count();
    for (ObjectId object = task_.constant_count; object < end; ++object) {
      deadline_.tick(wanted.size());
      const auto takes_it = [&](TypeId type) {
        return type != kObjectType && task_.types[type].has(object);
      };
      if (std::any_of(wanted.begin(), wanted.end(), takes_it)) continue;
      for (const TypeId type : wanted) {
        if (!task_.types[type].objects.empty()) continue;
        fail_if_either_is_undeclared(object, type,
                                     "nothing is of type " + task_.type_names[type] +
                                         ", and no variable has the type of " +
                                         quoted(task_.object_names[object]));
      }
    }
  }

  // Exact if one of the two is undeclared, since that has no subtypes and no declared parents.
  bool includes(TypeId outer, TypeId inner) const {
    const std::vector<TypeId>& listed = task_.types[outer].alternatives;
    const auto is_wide_enough = [&](TypeId type) { return type == inner || type == kObjectType; };
    return is_wide_enough(outer) || std::any_of(listed.begin(), listed.end(), is_wide_enough);
  }

  void fail_if_either_is_undeclared(ObjectId object, TypeId type, const std::string& doubt) const {
    deadline_.tick(undeclared_.size());
    for (const auto& entry : undeclared_) {
      if (task_.types[entry.first].has(object)) fail_if_undeclared(entry.first, doubt);
    }
    fail_if_undeclared(type, doubt);
  }

  void fail_if_undeclared(TypeId type, const std::string& doubt) const {
    const auto found = undeclared_.find(type);
    if (found == undeclared_.end()) return;
    found->second.place.fail("undeclared type " + quoted(task_.type_names[type]) +
                             "; :types must say how it relates to the others, since " + doubt);
  }

  const Task& task_;
  const Declarations& declarations_;
  const std::map<TypeId, Declarations::FirstUse>& undeclared_;
  Deadline& deadline_;
};

}  // namespace

void judge_undeclared_types(Task& task, const Declarations& declarations, Deadline& deadline) {
  if (declarations.undeclared_types().empty()) return;
  RelationFinder(task, declarations, deadline).run();
  std::size_t count = 0;
  for (const auto& [type, use] : declarations.undeclared_types()) {
    if (++count > kMostFindingsOfAKind) break;
    task.warnings.push_back(use.place.where() + ": the type " + quoted(task.type_names[type]) +
                            " is not in the domain's :types, so it is read as a type of its own");
    if (use.is_in_domain) task.domain_slips.push_back(task.warnings.back());
  }
}

}  // namespace sofai
