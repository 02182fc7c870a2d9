#include "pddl/places.h"

#include "pddl/object_fluents.h"
#include "pddl/tables.h"

namespace sofai {
namespace {

// Takes the node's text from the front of `text`, which has one space between its items. False if
// that reads otherwise.
bool skip_text_of(Node node, std::string_view& text) {
  const auto skip = [&](std::string_view start) {
    if (text.substr(0, start.size()) != start) return false;
    text.remove_prefix(start.size());
    return true;
  };
  if (!node.is_list()) return skip(node.word());
  const char* separator = "(";
  for (const Node item : node) {
    if (!skip(std::exchange(separator, " ")) || !skip_text_of(item, text)) return false;
  }
  return skip(")");
}

bool reads_like(Node list, std::string_view atom) {
  return skip_text_of(list, atom) && atom.empty();
}

// A word after "-" is a type, and so is no declaration of anything else of that name.
void find_target(Node list, const Place& place, std::optional<Node>& found) {
  bool follows_dash = false;
  for (const Node item : list) {
    if (found && !place.is_last_match) return;
    if (!item.is_list()) {
      if (item.word() == place.target && !follows_dash) found = item;
    } else if (place.target[0] == '(' && reads_like(item, place.target)) {
      found = item;
    } else {
      find_target(item, place, found);
    }
    follows_dash = item.word() == "-";
  }
}

}  // namespace

bool Place::is_in_problem() const {
  return section == ":objects" || section == ":init" || section == ":goal" ||
         section == ":constraints" || section == ":metric";
}

std::string written(const Task& task, const Pattern& pattern, const Scope& scope) {
  const auto name_of_term = [&](Term term) {
    return term.is_variable ? scope[term.index]->name : task.object_names[term.index];
  };
  const Symbol& symbol = task.symbols[pattern.symbol];
  if (symbol.role == Symbol::kObjectFluent && pattern.terms.size() == symbol.types.size()) {
    const std::string fluent = written(task, without_value(pattern), scope);
    const std::string value = name_of_term(pattern.terms.back());
    return value == fluent ? fluent : "(= " + fluent + " " + value + ")";
  }
  std::vector<std::string> arguments;
  for (const Term term : pattern.terms) arguments.push_back(name_of_term(term));
  if (is_table(symbol)) return table_text(symbol, arguments);
  std::string text = "(" + symbol.name;
  for (const std::string& argument : arguments) text += " " + argument;
  return text + ")";
}

Place place_of(const Task& task, Owner owner, std::string target) {
  static constexpr const char* kSections[] = {":action", ":derived", ":goal",
                                              ":metric", ":process", ":event"};
  static constexpr const char* kOfConstraints[] = {":constraints of the domain", ":constraints",
                                                   ":goal"};
  if (owner.kind == Owner::kConstraint) {
    return {kOfConstraints[task.constraints[owner.index].section], "", std::move(target)};
  }
  std::string action;
  if (owner.kind == Owner::kAction) action = task.action_names[ActionId(owner.index)];
  if (owner.kind == Owner::kProcess) action = task.processes[owner.index].name;
  if (owner.kind == Owner::kEvent) action = task.events[owner.index].name;
  return {kSections[owner.kind], action, std::move(target)};
}

std::string name_of(const Task& task, Owner owner) {
  switch (owner.kind) {
    case Owner::kAction:
      return "the action " + quoted(task.action_names[ActionId(owner.index)]);
    case Owner::kRule:
      return "the rule for " + quoted(task.symbols[task.rules[owner.index].head.symbol].name);
    case Owner::kGoal:
      return "the goal";
    case Owner::kProcess:
      return "the process " + quoted(task.processes[owner.index].name);
    case Owner::kEvent:
      return "the event " + quoted(task.events[owner.index].name);
    case Owner::kConstraint: {
      const std::optional<Pattern>& counter = task.constraints[owner.index].violations;
      if (!counter) return "a constraint";
      return "the preference " + quoted(preference_name(task.symbols[counter->symbol]));
    }
    default:
      return "the metric";
  }
}

Node locate(const Sections& file, const Place& place) {
  std::optional<Node> first, found;
  const std::string keyword = place.section.substr(0, place.section.find(' '));
  for (const Node section : keyword == ":action" ? file.actions() : file.all(keyword)) {
    if (!place.action.empty() && section[1].word() != place.action) continue;
    if (!first) first = place.action.empty() ? section : section[1];
    if (!place.target.empty()) find_target(section, place, found);
  }
  return found.value_or(first.value_or(file.definition()));
}

}  // namespace sofai
