#include "explain/chain.h"
#include "explain/survey.h"
#include "explain/timing.h"
#include "explain/wording.h"
#include "pddl/missing_values.h"
#include "pddl/tables.h"
#include "relaxation/optimistic.h"

namespace sofai {
namespace {

void report_goals(Reachability& reachability, Survey& survey) {
  const Task& task = reachability.task;
  const std::vector<std::size_t> goals = reachability.unreachable_goals();
  if (goals.empty()) return;
  const char* subject = goals.size() == 1 ? "the goal " : "the goals ";
  std::string message = subject + goals_listed(task, goals) + " cannot be reached";
  for (const std::string& sentence : chain_from_goal(reachability, goals[0])) {
    message += "\n" + sentence;
  }
  const Condition& first = task.goals[goals[0]];
  const std::string atom = first.kind == Condition::kAtom ? written(task, first.atom, {}) : "";
  survey.warnings.push_back({place_of(task, {Owner::kGoal}, atom), message});
}

// The function without a value that is all that keeps a step from applying, or null.
const Pattern* missing_in(Reachability& reachability, const Action& action,
                          const Binding& binding) {
  const Pattern* missing = nullptr;
  for (const Condition& condition : action.precondition) {
    if (reachability.may_hold(condition, binding)) continue;
    const Pattern* undefined = nullptr;
    for (const Expression& side : condition.sides) {
      if (!undefined) undefined = reachability.undefined_fluent(side, binding);
    }
    if (!undefined) return nullptr;
    if (!missing) missing = undefined;
  }
  if (missing) return missing;
  const Update* update = reachability.undefined_update(action, binding);
  return update ? reachability.undefined_fluent(*update, binding) : nullptr;
}

// Tables such as distances often leave out their diagonal, and so forbid steps that go nowhere.
bool repeats_an_object(const Pattern& function, const Binding& binding) {
  for (auto term = function.terms.begin(); term != function.terms.end(); ++term) {
    const auto is_same = [&](Term other) { return other.in(binding) == term->in(binding); };
    if (std::any_of(function.terms.begin(), term, is_same)) return true;
  }
  return false;
}

void report_missing_values(Reachability& reachability, Survey& survey) {
  const Task& task = reachability.task;
  const auto is_function = [](const Symbol& symbol) { return symbol.is_function(); };
  if (std::none_of(task.symbols.begin(), task.symbols.end(), is_function)) return;
  std::vector<bool> is_reported(task.symbols.size());
  Binding binding{};
  for (const std::uint32_t step : reachability.blocked_steps) {
    const ActionId id = reachability.bind(step, binding);
    const Pattern* function = missing_in(reachability, task.actions[id], binding);
    if (!function || is_reported[function->symbol] || repeats_an_object(*function, binding))
      continue;
    if (is_table(task.symbols[function->symbol])) continue;  // which may hide such a repeat
    is_reported[function->symbol] = true;
    const std::string text = written(task, *function, scope_of(task.actions[id]));
    survey.warnings.push_back(missing_value(task, {Owner::kAction, id}, text,
                                            function->ground(binding), Harm::kBlocksStep));
  }
}

// Why an action never applies, if one glance at it tells.
std::string plain_cause(const Reachability& reachability, const Action& action) {
  const Task& task = reachability.task;
  if (const Variable* parameter = parameter_without_objects(task, action)) {
    return "there is no object of type " + task.type_names[parameter->type];
  }
  for (const Condition& condition : action.precondition) {
    if (!is_positive_atom(condition) || reachability.has_facts(condition.atom.symbol)) continue;
    return "it needs " + written(task, condition.atom, scope_of(action)) + ", and " +
           quoted(task.symbols[condition.atom.symbol].name) + " is never true";
  }
  return "";
}

// A finding's message is the cause alone, so that actions with one cause can share a note.
void report_idle_actions(Reachability& reachability, Survey& survey) {
  const Task& task = reachability.task;
  std::optional<Ways> ways;
  for (const ActionId id : task.action_ids()) {
    if (reachability.may_apply(id)) continue;
    reachability.deadline.tick(256);
    std::string cause = plain_cause(reachability, task.actions[id]);
    if (cause.empty() && survey.idle_actions.size() < kMostFindingsOfAKind) {
      if (!ways) ways.emplace(reachability);
      const Way way = way_of_applying(task, id);
      const std::vector<Attempt> attempts = ways->nearest({&way}, std::nullopt);
      if (!attempts.empty()) {
        const Condition* unmet = first_unmet(attempts[0]);
        const bool is_duration = unmet && tested_duration(*unmet);
        cause = "its nearest step, " + step_of(task, attempts[0]) + ", needs " +
                first_lack(reachability, attempts[0]) +
                (is_duration ? ", which is impossible" : ", which is out of reach");
      }
    }
    survey.idle_actions.push_back({place_of(task, {Owner::kAction, id}), cause});
  }
}

// Objects that are in no fact, value, goal or step.
void report_unused_objects(const Reachability& reachability, Survey& survey) {
  const Task& task = reachability.task;
  std::vector<bool> is_used(task.object_names.size());
  bool is_any_in_doubt = false;
  for (ObjectId object = 0; object < is_used.size(); ++object) {
    is_used[object] = object < task.constant_count || reachability.is_argument_of_a_step(object);
    is_any_in_doubt |= !is_used[object];
  }
  if (!is_any_in_doubt) return;
  const auto note_atom = [&](Atom atom) {
    reachability.deadline.tick(8);
    const Symbol& symbol = task.symbols[task.symbol_of(atom)];
    for (std::size_t index = 0; index < symbol.types.size(); ++index) {
      is_used[symbol.argument(atom, index)] = true;
    }
  };
  for (const Atom fact : task.static_facts) note_atom(fact);
  for (std::uint32_t fact = 0; fact < reachability.grounding.facts.size(); ++fact) {
    note_atom(reachability.grounding.facts[fact]);
  }
  for (const Value& value : task.static_values) note_atom(value.first);
  for (const Value& value : task.initial.values) note_atom(value.first);
  each_use(task, [&](const Use& use) {
    for (const Term term : use.pattern.terms) {
      if (!term.is_variable) is_used[term.index] = true;
    }
  });
  std::vector<std::string> names;
  for (ObjectId object = 0; object < is_used.size(); ++object) {
    if (!is_used[object]) names.push_back(task.object_names[object]);
  }
  if (names.empty()) return;
  const Place place{":objects", "", names[0]};
  for (std::string& name : names) name = quoted(name);
  const char* noun = names.size() == 1 ? "object " : "objects ";
  survey.notes.push_back({place, "no fact, goal or step uses the " + (noun + listed(names))});
}

}  // namespace

void find_unreachable(const Task& task, Deadline& deadline, Survey& survey) {
  const Grounding grounding(task, deadline);
  Reachability reachability(task, grounding, deadline);
  report_goals(reachability, survey);
  report_missing_values(reachability, survey);
  report_idle_actions(reachability, survey);
  report_unused_objects(reachability, survey);
}

void find_missed_deadlines(const Task& temporal, Deadline& deadline, Survey& survey) {
  const std::optional<LateGoal> late = find_late_goal(temporal, deadline);
  if (!late) return;
  std::string message = "the goal " + late->verdict();
  for (const std::string& sentence : late->sentences) message += "\n" + sentence;
  survey.warnings.push_back({place_of(temporal, {Owner::kGoal}, late->goal), message});
}

}  // namespace sofai
