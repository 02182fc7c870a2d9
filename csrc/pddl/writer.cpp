#include "pddl/writer.h"

#include <map>
#include <numeric>

#include "pddl/clock.h"
#include "pddl/object_fluents.h"
#include "pddl/patterns.h"
#include "pddl/printer.h"
#include "pddl/tables.h"
#include "pddl/type_slips.h"

namespace sofai {
namespace {

void add_line(std::string& text, const std::string& item, Deadline& deadline) {
  deadline.tick(16);
  text += ' ';
  text += item;
  text += '\n';
}

std::string section(const std::string& keyword, const std::string& lines) {
  return lines.empty() ? "" : "(" + keyword + "\n" + lines + ")\n";
}

std::string initial_lines(const Task& task, const Printer& printer, Deadline& deadline) {
  std::string text;
  for (const auto* facts : {&task.static_facts, &task.initial.facts}) {
    for (const Atom atom : *facts) add_line(text, printer.atom(atom), deadline);
  }
  for (const auto* values : {&task.static_values, &task.initial.values, &task.tallies}) {
    for (const auto& [atom, value] : *values) {
      const Symbol& symbol = task.symbols[task.symbol_of(atom)];
      if (value == 0 && symbol.role == Symbol::kViolations) continue;
      if (is_table(symbol) && !printer.is_plain()) continue;
      add_line(text, "(= " + printer.atom(atom) + " " + number_text(value) + ")", deadline);
    }
  }
  return text;
}

std::string at_moment(Moment moment, const std::string& formula) {
  return std::string(" (") + words_for(moment) + " " + formula + ")";
}

std::string metric_section(const Metric& metric, const Printer& printer) {
  const std::string direction = metric.minimize ? "minimize" : "maximize";
  return "(:metric " + direction + " " + printer.text(metric.expression) + ")\n";
}

class PlainWriter {
 public:
  PlainWriter(const Task& task, Deadline& deadline)
      : task_(task), deadline_(deadline), printer_(task, true) {
    build_type_tree();
    find_constants();
  }

  std::string domain() {
    std::string text = "(define (domain plain)\n(:requirements" + requirements() + ")\n(:types t0";
    text += " - object";
    for (const auto& [type, parent] : parents_) {
      text += " " + printer_.type(type) + " - " + printer_.type(parent);
    }
    text += ")\n" + section(":constants", objects(true)) + section(":predicates", symbols(false)) +
            section(":functions", symbols(true));
    for (const Rule& rule : task_.rules) {
      text += "(:derived (" + printer_.symbol(rule.head.symbol) + " ";
      text += printer_.declare(rule.parameters) + ")\n ";
      text += guarded(rule.parameters, rule.body) + ")\n";
    }
    for (const ActionId id : task_.action_ids()) {
      deadline_.tick(256);
      const Action& action = task_.actions[id];
      text += (action.is_durative ? "(:durative-action a" : "(:action a") + std::to_string(id);
      text += "\n :parameters (" + printer_.declare(action.parameters) + ")";
      if (action.is_durative) {
        text += durative_parts(action) + ")\n";
        continue;
      }
      text += "\n :precondition " + guarded(action.parameters, action.precondition);
      text += "\n :effect " + printer_.text(action.effect) + ")\n";
    }
    return text + ")\n";
  }

  std::string problem() {
    std::string text = "(define (problem plain)\n(:domain plain)\n";
    text += section(":objects", objects(false)) + "(:init\n";
    text += initial_lines(task_, printer_, deadline_);
    for (const TimedLiteral& literal : task_.timed_literals) line(text, printer_.text(literal));
    for (const TypeId type : task_.type_ids()) {
      if (!printer_.is_guarded[type]) continue;
      for (const ObjectId object : task_.types[type].objects) {
        line(text, "(g" + std::to_string(type) + " " + printer_.object(object) + ")");
      }
    }
    text += ")\n(:goal " + printer_.junction("and", task_.goals) + ")\n";
    if (task_.metric &&
        (task_.total_cost || task_.is_temporal || task_.features.count("numeric-fluents"))) {
      text += metric_section(*task_.metric, printer_);
    }
    return text + ")\n";
  }

 private:
  std::string durative_parts(const Action& action) {
    std::vector<std::string> constraints;
    std::string conditions = guards_at_start(action.parameters);
    for (const Condition& condition : action.precondition) {
      const std::string text = printer_.text(condition);
      if (!is_duration_constraint(condition)) {
        conditions += at_moment(condition.moment, text);
      } else {
        constraints.push_back(
            condition.moment == Moment::kStart ? " " + text : at_moment(condition.moment, text));
      }
    }
    std::string duration = std::accumulate(constraints.begin(), constraints.end(), std::string());
    if (constraints.size() != 1) duration = constraints.empty() ? " ()" : " (and" + duration + ")";
    std::string effects;
    for (const Effect& effect : action.effect.nested) effects += timed_effect(effect);
    return "\n :duration" + duration + "\n :condition (and" + conditions + ")\n :effect (and" +
           effects + ")";
  }

  // Some planners take only one literal under each moment.
  std::string timed_effect(const Effect& effect) {
    const std::string variables = printer_.declare(effect.variables);
    std::string conditions = guards_at_start(effect.variables);
    for (const Condition& each : effect.conditions)
      conditions += at_moment(each.moment, printer_.text(each));
    std::string text;
    for (const std::string& part : printer_.parts(effect)) {
      std::string timed = at_moment(effect.moment, part);
      if (!conditions.empty()) timed = " (when (and" + conditions + ")" + timed + ")";
      text += variables.empty() ? timed : " (forall (" + variables + ")" + timed + ")";
    }
    return text;
  }

  std::string guards_at_start(const std::vector<Variable>& variables) const {
    const std::string guards = printer_.guards(variables);
    return guards.empty() ? "" : at_moment(Moment::kStart, "(and" + guards + ")");
  }

  // Many planners need the types to form a tree. From the largest type down, a type joins the tree
  // if all its objects sit in one node so far. Any other type becomes a guard predicate.
  void build_type_tree() {
    std::vector<TypeId> order;
    for (const TypeId type : task_.declared_type_ids()) order.push_back(type);
    std::vector<std::size_t> depths(task_.types.size());
    for (const TypeId type : order) {
      const std::vector<bool> is_above = supertypes_of(task_, type, deadline_);
      deadline_.tick(is_above.size() / 8);
      depths[type] = std::count(is_above.begin(), is_above.end(), true);
    }
    std::stable_sort(order.begin(), order.end(), [&](TypeId a, TypeId b) {
      const std::size_t size_a = task_.types[a].objects.size(),
                        size_b = task_.types[b].objects.size();
      return size_a != size_b ? size_a > size_b : depths[a] < depths[b];
    });
    leaves_.assign(task_.object_names.size(), kObjectType);
    printer_.is_guarded.assign(task_.types.size(), false);
    for (const TypeId type : order) {
      const std::vector<ObjectId>& objects = task_.types[type].objects;
      deadline_.tick(objects.size());
      const TypeId parent = objects.empty() ? latest_parent(type) : leaves_[objects[0]];
      const auto outside = [&](ObjectId object) { return leaves_[object] != parent; };
      printer_.is_guarded[type] = std::any_of(objects.begin(), objects.end(), outside);
      if (printer_.is_guarded[type]) continue;
      parents_.emplace_back(type, parent);
      for (const ObjectId object : objects) leaves_[object] = type;
    }
  }

  // Of an empty type's declared parents, the last that has joined the tree.
  TypeId latest_parent(TypeId type) {
    const std::vector<TypeId>& declared = task_.types[type].parents;
    deadline_.tick(parents_.size());
    for (auto node = parents_.rbegin(); node != parents_.rend(); ++node) {
      if (std::count(declared.begin(), declared.end(), node->first) > 0) return node->first;
    }
    return kObjectType;
  }

  void find_constants() {
    is_constant_.resize(task_.object_names.size());
    each_pattern_of_domain(task_, [&](const Pattern& pattern) {
      for (const Term term : pattern.terms) {
        if (!term.is_variable) is_constant_[term.index] = true;
      }
    });
  }

  std::string requirements() const {
    static const std::map<std::string, std::string> kFlags = {
        {"negative-conditions", " :negative-preconditions"},
        {"equality", " :equality"},
        {"disjunctive-conditions", " :adl"},
        {"existential-conditions", " :adl"},
        {"universal-conditions", " :adl"},
        {"conditional-effects", " :adl"},
        {"universal-effects", " :adl"},
        {"derived-predicates", " :derived-predicates"},
        {"action-costs", " :action-costs"},
        {"numeric-fluents", " :fluents"},
        {"durative-actions", " :durative-actions :duration-inequalities"},
        {"timed-initial-literals", " :timed-initial-literals"}};
    std::string text = " :strips :typing";
    for (const auto& [feature, flag] : kFlags) {
      if (task_.features.count(feature) && text.find(flag) == text.npos) text += flag;
    }
    if (task_.is_temporal && text.find(" :fluents") == text.npos) text += " :fluents";
    return text;
  }

  std::string objects(bool constants) {
    std::string text;
    for (ObjectId object = 0; object < leaves_.size(); ++object) {
      if (is_constant_[object] != constants) continue;
      line(text, printer_.object(object) + " - " + printer_.type(leaves_[object]));
    }
    return text;
  }

  std::string symbols(bool functions) {
    std::string text;
    for (const SymbolId id : task_.symbol_ids()) {
      const Symbol& symbol = task_.symbols[id];
      if (symbol.is_function() != functions) continue;
      std::vector<Variable> variables;
      for (std::uint32_t slot = 0; slot < symbol.types.size(); ++slot) {
        variables.push_back({"", argument_type(symbol, slot), slot});
      }
      line(text, "(" + printer_.symbol(id) + " " + printer_.declare(variables) + ")");
    }
    if (functions) return text;
    for (const TypeId type : task_.type_ids()) {
      if (printer_.is_guarded[type]) line(text, "(g" + std::to_string(type) + " ?v0 - t0)");
    }
    return text;
  }

  // An argument keeps its declared type unless objects of another type may stand there.
  TypeId argument_type(const Symbol& symbol, std::size_t index) {
    const Symbol::Position& position = symbol.positions[index];
    const Type& declared = task_.types[symbol.types[index]];
    deadline_.tick(position.high - position.low);
    for (ObjectId object = position.low; object <= position.high; ++object) {
      if (!declared.has(object)) return kObjectType;
    }
    return symbol.types[index];
  }

  std::string guarded(const std::vector<Variable>& variables, const std::vector<Condition>& parts) {
    const std::string opening = "and" + printer_.guards(variables);
    return printer_.junction(opening.c_str(), parts);
  }

  void line(std::string& text, const std::string& item) { add_line(text, item, deadline_); }

  const Task& task_;
  Deadline& deadline_;
  Printer printer_;
  std::vector<TypeId> leaves_;  // by object: its deepest type in the tree
  std::vector<std::pair<TypeId, TypeId>> parents_;
  std::vector<bool> is_constant_;
};

}  // namespace

std::pair<std::string, std::string> write_plain(const Task& task, Deadline& deadline) {
  PlainWriter writer(task, deadline);
  return {writer.domain(), writer.problem()};
}

std::vector<std::string> goal_texts(const Task& task) {
  std::vector<std::string> texts;
  for (const Condition& goal : task.goals) texts.push_back(Printer(task).text(goal));
  for (const Constraint& each : task.constraints) {
    if (each.section == Constraint::kGoal) texts.push_back(Printer(task).text(each));
  }
  return texts;
}

std::vector<std::string> constraint_texts(const Task& task) {
  std::vector<std::string> texts;
  for (const Constraint& each : task.constraints) {
    if (each.section == Constraint::kProblem) texts.push_back(Printer(task).text(each));
  }
  return texts;
}

std::string write_problem(const Task& task, Deadline& deadline) {
  Printer printer(task);
  const bool is_typed = task.types.size() > 1;
  std::string objects;
  for (const auto [object, type] : task.object_declarations) {
    const std::string typing = is_typed ? " - " + printer.type(type) : "";
    add_line(objects, printer.object(object) + typing, deadline);
  }
  std::string text = "(define (problem " + task.problem_name + ")\n";
  text += "(:domain " + task.domain_name + ")\n";
  text += section(":objects", objects);
  text += "(:init\n" + initial_lines(task, printer, deadline);
  for (const TimedLiteral* literal : stated_literals(task)) {
    add_line(text, printer.text(*literal), deadline);
  }
  text += ")\n" + clock_section(task);
  text += "(:goal (and";
  for (const std::string& goal : goal_texts(task)) text += " " + goal;
  text += "))\n";
  std::string constraints;
  for (const std::string& each : constraint_texts(task)) add_line(constraints, each, deadline);
  if (!constraints.empty()) text += "(:constraints (and\n" + constraints + "))\n";
  if (task.metric) text += metric_section(*task.metric, printer);
  return text + ")\n";
}

}  // namespace sofai
