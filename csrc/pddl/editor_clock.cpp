// The part of TaskEditor that is about time.
#include <cmath>

#include "pddl/blaming.h"
#include "pddl/clock.h"
#include "pddl/patterns.h"
#include "pddl/printer.h"

namespace sofai {
namespace {

NamedTimedLiteral named_literal(const Task& task, const TimedLiteral& literal) {
  const Effect& effect = literal.effect;
  NamedChange change{named(task, pattern_of(literal).base), NamedChange::kAdd};
  if (!effect.deletes.empty()) change.kind = NamedChange::kDelete;
  if (!effect.updates.empty()) {
    change.kind = NamedChange::kAssign;
    change.value = effect.updates[0].amount.number;
  }
  return {literal.time, std::move(change)};
}

// Those of the very time of the clock have all happened, or none has.
bool has_happened(double time, const Task& task) {
  if (time != task.time) return time < task.time;
  const bool are_any_pending = !task.timed_literals.empty() && task.timed_literals[0].time == time;
  return !are_any_pending && (task.is_under_way() || !task.prior_uses.empty());
}

}  // namespace

void TaskEditor::set_time(double time) {
  if (!(time >= 0 && std::isfinite(time))) throw EditError("the time must be a number from 0");
  has_new_clock_ = true;
  if (time != task_.time) {
    task_.prior_uses.clear();
    task_.just_taken.clear();
  }
  task_.time = time + 0.0;  // never -0
}

void TaskEditor::set_timed_literals(const std::vector<NamedTimedLiteral>& literals) {
  has_new_clock_ = true;
  task_.timed_literals.clear();
  for (const NamedTimedLiteral& named : literals) {
    blaming(named.change.atom, [&] { add_stated_literal(named); });
  }
}

void TaskEditor::set_running(const std::vector<NamedRunningStep>& steps) {
  has_new_clock_ = true;
  const std::vector<RunningStep> known = std::exchange(task_.running, {});
  for (const NamedRunningStep& named : steps) {
    RunningStep step = blaming(named.step, [&] { return running_step(named); });
    deadline_.tick(8 + known.size());
    for (const RunningStep& old : known) {
      if (old.action != step.action || old.arguments != step.arguments) continue;
      if (old.start == step.start) step.due_effects = old.due_effects;
    }
    task_.running.push_back(std::move(step));
  }
}

void TaskEditor::take_clock_of(const Task& other) {
  has_new_clock_ = true;
  const auto has_its_objects = [&](const NamedAtom& atom) {
    const auto is_known = [&](const auto& name) { return task_.object_names.find(name) != kNone; };
    return std::all_of(atom.begin() + 1, atom.end(), is_known);
  };
  std::vector<TimedLiteral>& literals = task_.timed_literals;
  const auto is_past = [&](const TimedLiteral& each) { return has_happened(each.time, other); };
  literals.erase(std::remove_if(literals.begin(), literals.end(), is_past), literals.end());
  for (const TimedLiteral& literal : other.timed_literals) {
    if (!has_happened(literal.time, base_)) break;
    const NamedTimedLiteral named = named_literal(other, literal);
    if (has_its_objects(named.change.atom)) add_timed_literal(timed_literal(named));
  }

  task_.time = other.time;
  task_.just_taken = other.just_taken;
  task_.prior_uses.clear();
  for (const PriorUse& use : other.prior_uses) {
    const NamedAtom atom = named(other, use.atom.base);
    if (!has_its_objects(atom)) continue;
    const bool is_function = other.symbols[use.atom.symbol].is_function();
    task_.prior_uses.push_back({use.time, use.kind, changing_pattern(atom, is_function)});
  }
  task_.running = other.running;
  const auto renumber = [&](std::vector<ObjectId>& objects) {
    for (ObjectId& object : objects) object = find_object(other.object_names[object]);
  };
  for (RunningStep& step : task_.running) {
    blaming(text_of(other, step), [&] {
      renumber(step.arguments);
      if (!step.due_effects) return;
      for (DueEffect& due : *step.due_effects) renumber(due.objects);
    });
  }
}

void TaskEditor::add_timed_literal(TimedLiteral literal) {
  has_new_clock_ = true;
  task_.timed_literals.push_back(std::move(literal));
}

// Its symbol becomes a fluent one. The pattern is compiled unless the atoms need new numbers.
Pattern TaskEditor::changing_pattern(const NamedAtom& atom, bool function) {
  AtomList list;
  append_named(atom, function, 0, list);
  Pattern pattern;
  pattern.symbol = list.entries[0].symbol;
  pattern.source = function ? Source::kFluentValue : Source::kFluent;
  for (const ObjectId object : list.arguments) pattern.terms.push_back({false, object});
  Symbol& symbol = task_.symbols[pattern.symbol];
  needs_new_numbers_ |= std::exchange(symbol.source, pattern.source) != pattern.source ||
                        !fits_positions(pattern.symbol, list.arguments.data());
  if (!needs_new_numbers_) pattern.base = symbol.atom(list.arguments.data());
  return pattern;
}

void TaskEditor::add_stated_literal(const NamedTimedLiteral& named) {
  if (!(named.time >= 0 && std::isfinite(named.time))) {
    throw EditError("the time of a timed literal must be a number from 0");
  }
  const NamedChange& change = named.change;
  if (change.kind == NamedChange::kAssignObject) return add_timed_object_value(named);
  if (change.kind != NamedChange::kAssign && is_object_fluent(change.atom)) {
    throw EditError(quoted(change.atom[0]) + " is an object fluent, so it is set with =");
  }
  add_timed_literal(timed_literal(named));
}

TimedLiteral TaskEditor::timed_literal(const NamedTimedLiteral& named) {
  const auto& [atom, kind, value, object] = named.change;
  if (!std::isfinite(value)) throw EditError("the value must be a finite number");
  Pattern pattern = changing_pattern(atom, kind == NamedChange::kAssign);
  Effect effect;
  if (kind == NamedChange::kAssign) {
    effect.updates.push_back(
        {Update::kAssign, std::move(pattern), {Expression::kNumber, value, {}, {}}});
  } else {
    (kind == NamedChange::kAdd ? effect.adds : effect.deletes).push_back(std::move(pattern));
  }
  return {named.time + 0.0, std::move(effect)};
}

RunningStep TaskEditor::running_step(const NamedRunningStep& named) const {
  if (named.step.empty()) throw EditError("expected the name of an action");
  const std::string& name = named.step[0];
  RunningStep step{task_.action_names.find(name), {}, named.start, named.end - named.start};
  if (step.action == kNone) {
    throw EditError("undeclared action " + quoted(name) + task_.action_names.hint(name));
  }
  for (std::size_t index = 1; index < named.step.size(); ++index) {
    step.arguments.push_back(find_object(named.step[index]));
  }
  if (const auto objection = objection_to(step, task_)) throw EditError(*objection);
  return step;
}

// Effects that are due for a removed object are dropped.
void TaskEditor::renumber_running_steps(const std::vector<ObjectId>& new_ids) {
  for (RunningStep& step : task_.running) {
    for (ObjectId& object : step.arguments) object = new_ids[object];
    if (!step.due_effects) continue;
    for (DueEffect& due : std::exchange(*step.due_effects, {})) {
      for (ObjectId& object : due.objects) object = new_ids[object];
      if (std::count(due.objects.begin(), due.objects.end(), kNone) > 0) continue;
      step.due_effects->push_back(std::move(due));
    }
  }
}

void TaskEditor::check_clock() {
  const auto is_earlier = [](const auto& a, const auto& b) { return a.time < b.time; };
  std::stable_sort(task_.timed_literals.begin(), task_.timed_literals.end(), is_earlier);
  if (const auto objection = objection_to_literals(task_)) throw EditError(*objection);
}

}  // namespace sofai
