#include "validate/diagnosis.h"

#include <cmath>

#include "pddl/clashing_literals.h"
#include "pddl/clock.h"
#include "pddl/printer.h"
#include "validate/hybrid_diagnosis.h"

namespace sofai {
namespace {

// How many failing instances of universal conditions one diagnosis lists. The rest stay quantified.
constexpr std::size_t kMostInstances = 1000;
// Prose in place of a step can be long, and its start is enough to find it.
constexpr std::size_t kMostStepBytesShown = 200;

class Examiner {
 public:
  Examiner(Validator& validator, Deadline& deadline)
      : task_(validator.task),
        world_(validator.world),
        run_(validator.run),
        binding_(validator.binding),
        deadline_(deadline),
        printer_(task_) {}

  // `bound` is the number of variable slots that have objects.
  void list(const std::vector<Condition>& conditions, std::size_t bound, std::vector<Unmet>& out) {
    for (const Condition& condition : conditions) {
      if (world_.holds(condition, binding_)) continue;
      Unmet unmet = describe(condition, bound);
      if (unmet.kind != Unmet::kAll) {
        out.push_back(std::move(unmet));
      } else {
        for (Unmet& part : unmet.parts) out.push_back(std::move(part));
      }
    }
  }

  // The same for those of an action's conditions that have this moment.
  void list_timed(const Action& action, Moment moment, std::vector<Unmet>& out) {
    list(unmet_at(moment, action.precondition), action.parameters.size(), out);
  }

  std::vector<Condition> unmet_at(Moment moment, const std::vector<Condition>& conditions) {
    std::vector<Condition> unmet;
    for (const Condition& condition : conditions) {
      if (condition.moment == moment && !is_met(condition)) unmet.push_back(condition);
    }
    return unmet;
  }

  // The first function without a value that an update of `fluent` reads, or "".
  std::string first_undefined(const Effect& effect, Atom fluent) {
    std::string found;
    const auto note = [&](Atom atom, Source source) {
      if (found.empty() && std::isnan(world_.value(atom, source))) found = printer_.atom(atom);
    };
    deadline_.tick(1 + effect.updates.size() + effect.nested.size());
    for (const Update& update : effect.updates) {
      if (update.function.ground(binding_) != fluent) continue;
      if (update.kind != Update::kAssign) note(fluent, Source::kFluentValue);
      each_expression(update.amount, [&](const Expression& inner) {
        if (inner.kind != Expression::kFunction) return;
        note(inner.function.ground(binding_), inner.function.source);
      });
    }
    const auto holds = [&](const Condition& part) { return world_.holds(part, binding_); };
    for (const Effect& inner : effect.nested) {
      if (!found.empty()) break;
      scan(task_, deadline_, inner.variables, inner.conditions, binding_, holds, [&] {
        found = first_undefined(inner, fluent);
        return !found.empty();
      });
    }
    return found;
  }

 private:
  bool is_met(const Condition& condition) {
    if (is_duration_constraint(condition)) return run_.meets(condition);
    if (condition.moment == Moment::kOverAll) return world_.holds(condition, binding_);
    return run_.is_met(condition);
  }

  Unmet describe(const Condition& condition, std::size_t bound) {
    deadline_.tick(64);
    printer_.bind(binding_, bound);
    Unmet unmet{Unmet::kFormula, printer_.text(condition), "", {}};
    if (condition.kind == Condition::kAtom) {
      unmet.kind = condition.negated ? Unmet::kMakeFalse : Unmet::kMakeTrue;
      if (condition.atom.source == Source::kDerived) unmet.kind = Unmet::kDerived;
    } else if (condition.kind == Condition::kCompare) {
      unmet.values = values_read(condition);
    } else if (condition.kind == Condition::kAnd) {
      unmet.kind = Unmet::kAll;
      list(condition.parts, bound, unmet.parts);
    } else if (condition.kind == Condition::kOr && !condition.parts.empty()) {
      return alternatives(condition.parts, bound);
    } else if (condition.kind == Condition::kForall && !condition.parts.empty()) {
      list_instances(condition, bound + condition.variables.size(), unmet);
    }
    return unmet;
  }

  Unmet alternatives(const std::vector<Condition>& parts, std::size_t bound) {
    if (parts.size() == 1) return describe(parts[0], bound);
    printer_.bind(binding_, bound);
    Unmet unmet{Unmet::kAny, printer_.junction("or", parts), "", {}};
    for (const Condition& part : parts) unmet.parts.push_back(describe(part, bound));
    return unmet;
  }

  void list_instances(const Condition& condition, std::size_t bound, Unmet& unmet) {
    const auto fails = [&](const Condition& part) { return !world_.holds(part, binding_); };
    const bool cut_short =
        scan(task_, deadline_, condition.variables, condition.parts, binding_, fails, [&] {
          if (++instances_ > kMostInstances) return true;
          Unmet instance = alternatives(condition.parts, bound);
          if (instance.kind != Unmet::kAll) instance.parts = {Unmet(instance)};
          for (Unmet& part : instance.parts) unmet.parts.push_back(std::move(part));
          return false;
        });
    if (cut_short) unmet.parts.push_back({Unmet::kFormula, unmet.text, "", {}});
    unmet.kind = Unmet::kAll;
  }

  std::string values_read(const Condition& comparison) {
    std::string text;
    for (const Expression& side : comparison.sides) {
      each_expression(side, [&](const Expression& inner) {
        if (inner.kind != Expression::kFunction && inner.kind != Expression::kDuration) return;
        double value = world_.value(inner, binding_);
        if (task_.is_hybrid) value = rounded_for_reading(value);
        text += (text.empty() ? "" : ", ") + printer_.text(inner) +
                (std::isnan(value) ? " has no value" : " = " + number_text(value));
      });
    }
    return text;
  }

  const Task& task_;
  World& world_;
  TimedRun& run_;
  Binding& binding_;
  Deadline& deadline_;
  Printer printer_;
  std::size_t instances_ = 0;
};

std::string signature(const Task& task, ActionId action) {
  const std::string parameters = Printer(task).declare(task.actions[action].parameters);
  return "(" + task.action_names[action] + (parameters.empty() ? "" : " ") + parameters + ")";
}

std::string some_of(const Names& names) {
  constexpr std::uint32_t kMost = 12;  // about one line of a message
  if (names.size() == 0) return "none";
  std::string text;
  for (std::uint32_t id = 0; id < std::min(names.size(), kMost); ++id) {
    text += (id == 0 ? "" : ", ") + names[id];
  }
  return names.size() > kMost ? text + ", ..." : text;
}

Names objects_for(const Task& task, const Flaw& flaw) {
  Names names;
  const TypeId type = task.actions[flaw.action].parameters[flaw.index].type;
  for (const ObjectId object : task.types[type].objects) names.add(task.object_names[object]);
  return names;
}

void explain(const Task& task, const Flaw& flaw, Diagnosis& out) {
  static constexpr const char* kCauses[] = {"not-a-step", "unknown-action", "wrong-argument-count",
                                            "unknown-object", "wrong-type"};
  out.cause = kCauses[flaw.kind];
  out.step = flaw.text.substr(0, kMostStepBytesShown);
  if (flaw.kind == Flaw::kWrongCount) {
    out.detail = signature(task, flaw.action) + " takes " +
                 counted(task.actions[flaw.action].parameters.size(), "argument") + ", not " +
                 std::to_string(flaw.index);
    return;
  }
  const Names& actions = task.action_names;
  const Names names = flaw.action == kNone ? actions : objects_for(task, flaw);
  out.hint = names.nearest(flaw.word);
  if (flaw.kind == Flaw::kNotAStep && flaw.text.substr(0, kEndMark.size()) == kEndMark) {
    out.hint.clear();
    out.detail = "a plan ends once, with its last step, and cannot wait for a later time";
  } else if (flaw.kind == Flaw::kNotAStep) {
    if (names.find(flaw.word) != kNone) out.hint.clear();
    out.detail = flaw.text.find('\0') != flaw.text.npos
                     ? "the text has NUL bytes, as UTF-16 does; save it as UTF-8"
                     : "this is not a step of the form (action object ...)";
  } else if (flaw.kind == Flaw::kUnknownAction) {
    out.detail = "there is no action " + quoted(flaw.word);
    if (out.hint.empty()) out.detail += " (the actions are " + some_of(names) + ")";
  } else if (flaw.kind == Flaw::kUnknownObject) {
    out.detail = "there is no object " + quoted(flaw.word);
    if (out.hint.empty()) out.detail += " (those that fit here are " + some_of(names) + ")";
  } else {
    const Variable& parameter = task.actions[flaw.action].parameters[flaw.index];
    out.detail = quoted(flaw.word) + " is not of type " + task.type_names[parameter.type] +
                 ", which argument " + std::to_string(flaw.index + 1) + " of " +
                 signature(task, flaw.action) + " must be";
  }
}

void explain_effect(Validator& validator, const Action& action, Deadline& deadline,
                    Diagnosis& out) {
  const Atom faulty = validator.change.faulty_fluent;
  const std::string fluent = Printer(validator.task).atom(faulty);
  if (validator.change.fault == Change::Fault::kConflict) {
    out.cause = "conflicting-effects";
    out.detail = "its effects change " + fluent + " in conflicting ways";
    return;
  }
  const std::string read = Examiner(validator, deadline).first_undefined(action.effect, faulty);
  out.cause = "undefined-value";
  out.detail =
      "its effect on " + fluent +
      (read.empty() ? " divides by zero or overflows" : " reads " + read + ", which has no value");
}

void explain_interference(const Validator& validator, const TimedFault& fault, Diagnosis& out) {
  const auto& verbs = PriorUse::kWords;
  const Task& task = validator.task;
  const Event& event = fault.other.event;
  std::string other = "a timed literal";
  if (fault.kind == TimedFault::kPriorUse) {
    other = "an earlier happening";
  } else if (event.kind != Event::kLiteral && event.index >= validator.timings.size()) {
    other = "the end of the running step " +
            text_of(task, task.running[event.index - validator.timings.size()]);
  } else if (event.kind != Event::kLiteral) {
    const Plan& plan = validator.reader.plan();
    const ActionId action = plan.action(event.index);
    other = "step " + std::to_string(event.index + 1) + ", " +
            Printer(task).step(action, plan.arguments(event.index).begin()) + ",";
    if (task.actions[action].is_durative)
      other = (event.kind == Event::kStart ? "the start of " : "the end of ") + other;
  }
  out.cause = "interference";
  out.detail = std::string("it ") + verbs[fault.own.kind] + " " +
               Printer(task).atom(fault.own.atom) + ", which " + other + " " +
               verbs[fault.other.kind] + " at the same time";
}

void explain_timed(Validator& validator, std::size_t step, const Action& action, Deadline& deadline,
                   Diagnosis& out) {
  if (!validator.fault) {
    const bool has_start = !std::isnan(validator.reader.timing_of(step).start);
    out.cause = "missing-time";
    out.detail = std::string("it has no ") + (has_start ? "duration" : "start time") +
                 "; the steps of a temporal task read like 0.000: " + out.step +
                 (action.is_durative ? " [5.000]" : "");
    return;
  }
  const TimedFault& fault = *validator.fault;
  out.time = without_rounding_error(fault.time);
  if (action.is_durative) out.moment = words_for(fault.moment);
  validator.run.bind(step);
  if (fault.kind == TimedFault::kInThePast) {
    out.cause = "in-the-past";
    out.detail = "the clock already reads " + number_text(validator.task.time);
    return;
  }
  if (fault.kind == TimedFault::kInterference || fault.kind == TimedFault::kPriorUse) {
    return explain_interference(validator, fault, out);
  }
  if (fault.kind == TimedFault::kEffect) return explain_effect(validator, action, deadline, out);
  out.cause = fault.kind == TimedFault::kDuration ? "wrong-duration" : "unmet-precondition";
  Examiner examiner(validator, deadline);
  examiner.list_timed(action, fault.moment, out.precondition);
  if (!validator.task.is_hybrid) return;
  out.time = rounded_for_reading(fault.time);
  out.detail =
      what_changed(validator, examiner.unmet_at(fault.moment, action.precondition), deadline);
}

void explain_running_step(Validator& validator, Deadline& deadline, Diagnosis& out) {
  const std::uint32_t number = validator.fault->step;
  const RunningStep& step = validator.task.running[number - validator.timings.size()];
  out.step = text_of(validator.task, step);
  explain_timed(validator, number, validator.task.actions[step.action], deadline, out);
  out.cause = "running-step";
}

void explain_clash(const Task& task, const TimedFault& fault, Diagnosis& out) {
  out.cause = "interference";
  out.time = fault.time;
  out.detail =
      "the timed literals " + clash_text(task, {fault.other.event.index, fault.own.event.index});
}

}  // namespace

Diagnosis diagnose(Validator& validator, const Verdict& verdict, Deadline& deadline) {
  Diagnosis out;
  if (verdict.valid) return out;
  const Task& task = validator.task;
  const Plan& plan = validator.reader.plan();
  const std::size_t step = verdict.applied;
  Examiner examiner(validator, deadline);
  const std::vector<Condition> unmet_goals = examiner.unmet_at(Moment::kStart, task.goals);
  examiner.list(unmet_goals, 0, out.goals);
  out.cause = "unmet-goals";
  if (verdict.failed_step == 0) {
    if (!validator.fault) {
      if (task.is_hybrid) out.detail = what_changed(validator, unmet_goals, deadline);
    } else if (validator.fault->kind == TimedFault::kDynamics) {
      explain_dynamics(validator, out);
    } else if (validator.fault->step == kNone) {
      explain_clash(task, *validator.fault, out);
    } else {
      explain_running_step(validator, deadline, out);
    }
    return out;
  }
  out.line = validator.reader.line_of(step);
  if (step == plan.size()) {
    explain(task, *validator.reader.flaw(), out);
    return out;
  }

  out.step = Printer(task).step(plan.action(step), plan.arguments(step).begin());
  const Action& action = plan.bind(task, step, validator.binding);
  if (task.is_temporal || validator.fault) {
    explain_timed(validator, step, action, deadline, out);
    if (!task.is_temporal && out.detail.empty())
      out.detail = "steps with equal stamps happen at once";
    return out;
  }
  examiner.list(action.precondition, action.parameters.size(), out.precondition);
  out.cause = "unmet-precondition";
  if (out.precondition.empty()) explain_effect(validator, action, deadline, out);
  return out;
}

}  // namespace sofai
