#include <bitset>

#include "explain/survey.h"
#include "pddl/tables.h"
#include "pddl/type_slips.h"

namespace sofai {
namespace {

class UnusedFinder {
 public:
  UnusedFinder(const Task& task, Deadline& deadline, std::vector<Finding>& findings)
      : task_(task),
        deadline_(deadline),
        findings_(findings),
        is_used_symbol_(task.symbols.size()),
        is_used_type_(task.types.size()),
        is_used_object_(task.object_names.size()),
        used_slots_(task.actions.size()) {}

  void run() {
    each_use(task_, [&](const Use& use) { note(use); });
    for (const SymbolId id : task_.symbol_ids()) {
      const Symbol::Role role = task_.symbols[id].role;
      if (role == Symbol::kMark || role == Symbol::kViolations) is_used_symbol_[id] = true;
      if (!is_table(task_.symbols[id])) continue;
      for (const SymbolId part : task_.symbol_ids()) {
        if (is_read_by(task_.symbols[id], task_.symbols[part])) is_used_symbol_[part] = true;
      }
    }
    report_types();
    report_constants();
    report_symbols();
    report_parameters();
  }

 private:
  void note(const Use& use) {
    deadline_.tick(1 + use.pattern.terms.size());
    if (use.role != Use::kEquated) is_used_symbol_[use.pattern.symbol] = true;
    for (const Term term : use.pattern.terms) {
      if (!term.is_variable) {
        is_used_object_[term.index] = true;
        continue;
      }
      is_used_type_[use.scope[term.index]->type] = true;
      if (use.owner.kind == Owner::kAction) used_slots_[use.owner.index].set(term.index);
    }
  }

  // A type counts as used with any type above or below it, since its objects can then take part.
  void report_types() {
    for (const Symbol& symbol : task_.symbols) {
      for (const TypeId type : symbol.types) is_used_type_[type] = true;
    }
    for (const Action& action : task_.actions) {
      for (const Variable& parameter : action.parameters) is_used_type_[parameter.type] = true;
    }
    std::vector<bool> is_in_use = is_used_type_;
    for (const TypeId type : task_.declared_type_ids()) {
      const std::vector<bool> is_above = supertypes_of(task_, type, deadline_);
      deadline_.tick(task_.types.size());
      const bool has_objects = !task_.types[type].objects.empty();
      for (const TypeId other : task_.declared_type_ids()) {
        if (!is_above[other]) continue;
        if (is_used_type_[other]) is_in_use[type] = true;
        if (is_used_type_[type] || has_objects) is_in_use[other] = true;
      }
    }
    for (const TypeId type : task_.declared_type_ids()) {
      if (is_in_use[type] || !task_.types[type].alternatives.empty()) continue;
      report(":types", "type", task_.type_names[type]);
    }
  }

  // A constant of a type that a variable ranges over is used through that variable.
  void report_constants() {
    for (ObjectId constant = 0; constant < task_.constant_count; ++constant) {
      bool is_used = is_used_object_[constant];
      deadline_.tick(task_.types.size());
      for (const TypeId type : task_.type_ids()) {
        is_used |= is_used_type_[type] && task_.types[type].has(constant);
      }
      if (!is_used) report(":constants", "constant", task_.object_names[constant]);
    }
  }

  void report_symbols() {
    for (const SymbolId id : task_.symbol_ids()) {
      const Symbol& symbol = task_.symbols[id];
      if (is_used_symbol_[id]) continue;
      if (symbol.source == Source::kDerived) {
        report(":derived", "derived predicate", symbol.name);
      } else if (!symbol.is_function() && symbol.role != Symbol::kObjectFluent) {
        report(":predicates", "predicate", symbol.name);
      } else if (symbol.name != "total-cost") {  // which a problem can bring in undeclared
        report(":functions", "function", symbol.name);
      }
    }
  }

  // The only parameter of its type says that the action needs such an object, as a saw to cut with.
  bool asks_for_an_object(ActionId id, const Variable& parameter) const {
    const std::vector<Variable>& all = task_.actions[id].parameters;
    const auto is_alike = [&](const Variable& other) { return other.type == parameter.type; };
    return parameter.type != kObjectType && std::count_if(all.begin(), all.end(), is_alike) == 1;
  }

  void report_parameters() {
    for (const ActionId id : task_.action_ids()) {
      const Owner owner{Owner::kAction, id};
      for (const Variable& parameter : task_.actions[id].parameters) {
        if (used_slots_[id][parameter.slot] || asks_for_an_object(id, parameter)) continue;
        findings_.push_back(
            {place_of(task_, owner, parameter.name),
             name_of(task_, owner) + " never uses its parameter " + parameter.name});
      }
    }
  }

  void report(const char* section, const std::string& kind, const std::string& name) {
    deadline_.tick(64);
    const std::string message = "no action, rule or goal uses the " + kind + " " + quoted(name);
    findings_.push_back({{section, "", name}, message});
  }

  const Task& task_;
  Deadline& deadline_;
  std::vector<Finding>& findings_;
  std::vector<bool> is_used_symbol_, is_used_type_, is_used_object_;
  std::vector<std::bitset<kMaxVariables>> used_slots_;  // by action
};

}  // namespace

void find_unused(const Task& task, Deadline& deadline, Survey& survey) {
  UnusedFinder(task, deadline, survey.domain_notes).run();
}

}  // namespace sofai
