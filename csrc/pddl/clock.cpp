#include "pddl/clock.h"

#include <cmath>

#include "pddl/object_fluents.h"
#include "pddl/patterns.h"
#include "pddl/printer.h"
#include "pddl/tolerance.h"

namespace sofai {
namespace {

double number_in(Node node) {
  double number;
  if (!parse_number(node.word(), number)) node.fail("expected a number, found " + node.shown());
  return number;
}

DueEffect read_due_effect(Node item, const Action& action, Declarations& declarations) {
  item.expect_list("an effect");
  const double place = number_in(item[0]);
  if (!(place >= 0 && place < action.effect.nested.size())) item.fail("there is no such effect");
  DueEffect due{static_cast<std::uint32_t>(place), {}};
  for (const Node object : item.after(1)) due.objects.push_back(declarations.object(object));
  return due;
}

// Without its times.
RunningStep read_step(Node call, Declarations& declarations, const Task& task) {
  call.expect_list("a step");
  const ActionId action = task.action_names.find(call.head());
  if (action == kNone) {
    call.fail("undeclared action " + call[0].shown() + task.action_names.hint(call.head()));
  }
  RunningStep step{action, {}, 0, 0};
  for (const Node object : call.after(1)) step.arguments.push_back(declarations.object(object));
  return step;
}

std::string read_taken_step(Node item, Declarations& declarations, const Task& task) {
  item.expect_operands(1);
  const RunningStep step = read_step(item[1], declarations, task);
  item[1].expect_operands(task.actions[step.action].parameters.size());
  return text_of(task, step);
}

RunningStep read_running_step(Node item, Declarations& declarations, const Task& task) {
  if (item.size() != 5) item.expect_operands(3);
  RunningStep step = read_step(item[2], declarations, task);
  step.start = number_in(item[1]);
  step.duration = number_in(item[3]);
  if (item.size() == 5) {
    if (item[4].head() != "due") item[4].fail("expected (due ...), found " + item[4].shown());
    step.due_effects.emplace();
    for (const Node due : item[4].after(1)) {
      step.due_effects->push_back(read_due_effect(due, task.actions[step.action], declarations));
    }
  }
  if (const auto objection = objection_to(step, task)) item.fail(*objection);
  return step;
}

PriorUse read_prior_use(Node item, Declarations& declarations, FormulaReader& formulas,
                        Task& task) {
  const auto& words = PriorUse::kWords;
  const auto word = std::find(std::begin(words), std::end(words), item.head());
  if (word == std::end(words)) {
    item.fail("expected (running START STEP DURATION), found " + item.shown());
  }
  item.expect_operands(2);
  item[2].expect_list("a fact or a function");
  const auto kind = static_cast<PriorUse::Kind>(word - words);
  if (item[2].head() == "=" && item[2].size() == 3 && formulas.is_object_term(item[2][1])) {
    const Pattern fluent = formulas.ground_object_fluent(item[2][1]);
    task.symbols[fluent.symbol].source = Source::kFluent;
    return {number_in(item[1]), kind, with_value(fluent, {false, declarations.object(item[2][2])})};
  }
  if (formulas.counts_violations(item[2])) {
    return {number_in(item[1]), kind, formulas.violations(item[2], item[2][1].word())};
  }
  const bool is_function = kind == PriorUse::kRead
                               ? declarations.find_symbol(item[2].head(), false) == kNone
                               : kind >= PriorUse::kIncrease;
  return {number_in(item[1]), kind, formulas.ground_target(item[2], is_function)};
}

// Some may have been removed since the step was taken.
bool has_all_objects_of(const std::string& step, const Task& task) {
  for (std::size_t space = step.find(' '); space != step.npos; space = step.find(' ', space + 1)) {
    const std::size_t end = step.find_first_of(" )", space + 1);
    if (task.object_names.find(step.substr(space + 1, end - space - 1)) == kNone) return false;
  }
  return true;
}

bool fit(const std::vector<ObjectId>& objects, const std::vector<Variable>& variables,
         const Task& task) {
  const auto has_its_type = [&](ObjectId object, const Variable& variable) {
    return task.types[variable.type].has(object);
  };
  return std::equal(objects.begin(), objects.end(), variables.begin(), variables.end(),
                    has_its_type);
}

}  // namespace

void read_clock(Node section, Declarations& declarations, FormulaReader& formulas, Task& task) {
  task.time = number_in(section[1]);
  if (task.time < 0) section[1].fail("the time cannot be below 0");
  for (const Node item : section.after(2)) {
    if (item.head() == "running") {
      task.running.push_back(read_running_step(item, declarations, task));
    } else if (item.head() == "taken") {
      task.just_taken.push_back(read_taken_step(item, declarations, task));
    } else {
      task.prior_uses.push_back(read_prior_use(item, declarations, formulas, task));
    }
  }
  if (const auto objection = objection_to_literals(task)) section[1].fail(*objection);
}

std::string clock_section(const Task& task) {
  if (!task.is_under_way() && task.prior_uses.empty() && task.just_taken.empty()) return "";
  const Printer printer(task);
  std::string text = "(:clock " + number_text(task.time) + "\n";
  for (const RunningStep& step : task.running) {
    text += " (running " + number_text(step.start) + " " + text_of(task, step) + " " +
            number_text(step.duration);
    if (step.due_effects) {
      text += " (due";
      for (const DueEffect& due : *step.due_effects) {
        text += " (" + std::to_string(due.effect);
        for (const ObjectId object : due.objects) text += " " + printer.object(object);
        text += ")";
      }
      text += ")";
    }
    text += ")\n";
  }
  for (const std::string& step : task.just_taken) {
    if (has_all_objects_of(step, task)) text += " (taken " + step + ")\n";
  }
  for (const PriorUse& use : task.prior_uses) {
    text += std::string(" (") + PriorUse::kWords[use.kind] + " " + number_text(use.time) + " " +
            printer.text(use.atom) + ")\n";
  }
  return text + ")\n";
}

std::string text_of(const Task& task, const RunningStep& step) {
  return Printer(task).step(step.action, step.arguments.data());
}

std::optional<std::string> objection_to(const RunningStep& step, const Task& task) {
  const Action& action = task.actions[step.action];
  const std::string name = quoted(task.action_names[step.action]);
  if (!action.is_durative) return name + " takes no time, so it cannot be running";
  if (!fit(step.arguments, action.parameters, task)) {
    return "the parameters of " + name + " are (" + Printer(task).declare(action.parameters) + ")";
  }
  for (const DueEffect& due : step.due_effects.value_or(std::vector<DueEffect>())) {
    if (!fit(due.objects, action.effect.nested[due.effect].variables, task)) {
      return "a due effect has the wrong objects";
    }
  }
  const std::string now = "the clock reads " + number_text(task.time);
  const double rounding = kTimeResolution * std::max(task.time * 1e-6, 1.0);
  if (!std::isfinite(step.end()) || step.start < 0) return "its times must be numbers from 0";
  if (step.start > task.time) return "it starts at " + number_text(step.start) + ", but " + now;
  if (step.duration < 0 || step.end() < task.time - rounding) {
    return "it ends at " + number_text(step.end()) + ", but " + now;
  }
  return std::nullopt;
}

std::optional<std::string> objection_to_literals(const Task& task) {
  for (const TimedLiteral* literal : stated_literals(task)) {
    if (literal->time >= task.time) continue;
    return "the timed literal for " + Printer(task).text(pattern_of(*literal)) + " at " +
           number_text(literal->time) + " lies in the past, since the clock reads " +
           number_text(task.time) + "; give its outcome as a fact";
  }
  return std::nullopt;
}

Pattern ground_pattern(const Task& task, Atom atom) {
  Pattern pattern;
  pattern.symbol = task.symbol_of(atom);
  const Symbol& symbol = task.symbols[pattern.symbol];
  pattern.source = symbol.source;
  pattern.base = atom;
  for (std::size_t index = 0; index < symbol.types.size(); ++index) {
    pattern.terms.push_back({false, symbol.argument(atom, index)});
  }
  return pattern;
}

}  // namespace sofai
