// The part of TaskEditor that makes the forms of a task, with symbols and actions of their own.
#include "pddl/editor.h"

namespace sofai {

SymbolId TaskEditor::add_symbol(const std::string& name, std::vector<TypeId> types, Source source) {
  needs_new_numbers_ = true;
  Symbol& symbol = task_.symbols.emplace_back();
  symbol.name = name;
  symbol.source = source;
  symbol.positions.resize(types.size());
  symbol.types = std::move(types);
  return SymbolId(task_.symbols.size() - 1);
}

Pattern TaskEditor::add_flag(const std::string& name, bool is_true) {
  Pattern flag;
  flag.source = Source::kFluent;
  flag.symbol = add_symbol(name, {}, flag.source);
  if (is_true) add_fact(flag.symbol, {});
  return flag;
}

void TaskEditor::add_fact(SymbolId symbol, Span<ObjectId> arguments) {
  facts_.entries.push_back({symbol, facts_.arguments.size(), 0});
  facts_.arguments.insert(facts_.arguments.end(), arguments.begin(), arguments.end());
}

void TaskEditor::set_value(SymbolId symbol, Span<ObjectId> arguments, double value) {
  values_.entries.push_back({symbol, values_.arguments.size(), value});
  values_.arguments.insert(values_.arguments.end(), arguments.begin(), arguments.end());
}

Task& TaskEditor::formulas() {
  needs_new_numbers_ = true;
  return task_;
}

void TaskEditor::add_action(const std::string& name, Action action) {
  needs_new_numbers_ = true;
  task_.action_names.add(name);
  assert(task_.action_names.size() == task_.actions.size() + 1);
  task_.actions.push_back(std::move(action));
}

}  // namespace sofai
