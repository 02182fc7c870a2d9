// compiled_task, of compile/compile.h. The marks of the constraints become ordinary facts, which
// the actions keep up to date. The names that it adds have spaces, so they clash with none in PDDL.
#include "compile/compile.h"
#include "compile/logic.h"
#include "compile/penalties.h"
#include "compile/snap.h"
#include "execution/progress.h"
#include "pddl/analysis.h"
#include "pddl/editor.h"
#include "pddl/formula_reader.h"
#include "pddl/missing_values.h"
#include "pddl/printer.h"
#include "pddl/uses.h"
#include "temporal/durations.h"
#include "temporal/regression.h"

namespace sofai {
namespace {

using namespace logic;
using View = Snap::View;

// One part of a constraint, for all its instances.
struct Duty {
  const Modality& part;
  std::vector<Variable> variables;  // the constraint's, and then the part's
  std::optional<Pattern> waived;    // of a preference
  std::string name;

  // What it takes to meet a condition of it.
  Condition unless_waived(Condition condition) const {
    return waived ? any_of({atom(*waived), std::move(condition)}) : condition;
  }
};

// A snap, and where its conditions and effects go.
struct Site {
  ActionId action;
  Moment moment;
  Snap snap;
};

// Lets the monitor see the initial state, and keeps its marks there.
Task with_first_marks(Task task, Deadline& deadline) {
  World world(task, deadline);
  Monitor monitor(task, world);
  world.reset();
  monitor.begin(deadline);
  copy_into_initial_state(world, monitor.changed_marks, task);
  return task;
}

class Compiler {
 public:
  Compiler(const Task& task, Compilation& compilation, Deadline& deadline)
      : task_(task),
        compilation_(compilation),
        deadline_(deadline),
        trends_(task),
        editor_(task, deadline),
        form_(editor_.formulas()),
        penalties_(task, editor_) {
    for (const ActionId id : task.action_ids()) {
      const Action& action = task.actions[id];
      sites_.push_back({id, Moment::kStart, {task, trends_, action, Moment::kStart, deadline}});
      if (!action.is_durative) continue;
      sites_.push_back({id, Moment::kEnd, {task, trends_, action, Moment::kEnd, deadline}});
    }
  }

  Task run() {
    for (const Constraint& constraint : task_.constraints) {
      deadline_.tick(256);
      compilation_.waivers.push_back(kNone);
      if (constraint.is_hard() || penalties_.is_penalised(*constraint.violations)) add(constraint);
    }
    compilation_.is_exact &= penalties_.is_exact();
    if (!task_.is_temporal) count_steps();
    const bool has_further_actions = form_.actions.size() > task_.actions.size();
    penalties_.rewrite_metric(/*counts_own_steps=*/has_further_actions && !task_.is_temporal);
    form_.constraints.clear();
    form_.step_count.reset();
    const auto is_earlier = [](const auto& a, const auto& b) { return a.time < b.time; };
    std::stable_sort(form_.timed_literals.begin(), form_.timed_literals.end(), is_earlier);
    return editor_.finish();
  }

 private:
  void add(const Constraint& constraint) {
    const std::string name = Printer(task_).text(constraint);
    std::optional<Pattern> waived;
    waiver_ = {constraint.variables, {}, {}};
    if (!constraint.is_hard()) waived = add_predicate("waived", name, constraint.variables);
    if (task_.is_temporal && is_charged_by_steps(constraint, name)) return;
    if (constraint.broken && has_initial_facts(task_, constraint.broken->symbol)) {
      const Duty whole{constraint.parts[0], constraint.variables, waived, name};
      require_at_end(whole, negation(atom(*constraint.broken)));
    }
    for (const Modality& part : constraint.parts) {
      Duty duty{part, constraint.variables, waived, name};
      duty.variables.insert(duty.variables.end(), part.variables.begin(), part.variables.end());
      add(duty);
    }
    if (!waived) return;
    append(waiver_.precondition, can_be_violated(constraint));
    waiver_.precondition.push_back(negation(atom(*waived)));
    waiver_.effect.adds.push_back(*waived);
    waiver_.effect.updates.push_back(penalties_.charge(*constraint.violations));
    compilation_.waivers.back() = add_action("giving up", name, std::move(waiver_));
  }

  // What the static facts say about an instance. Of a rule over four objects, few are left.
  Condition can_be_violated(const Constraint& constraint) const {
    const Modality& part = constraint.parts[0];
    const bool is_simple = constraint.parts.size() == 1 && part.variables.empty() &&
                           (part.kind == Modality::kAlways || part.kind == Modality::kAtEnd);
    const bool has_a_past =
        constraint.broken && has_initial_facts(task_, constraint.broken->symbol);
    if (!is_simple || has_a_past) return truth(true);
    std::vector<Condition> conjuncts, fixed;
    append(conjuncts, negation(all_of(part.first)));
    for (const Condition& conjunct : conjuncts) {
      if (is_static(conjunct)) fixed.push_back(conjunct);
    }
    return all_of(std::move(fixed));
  }

  void add(const Duty& duty) {
    const Modality& part = duty.part;
    if (part.kind != Modality::kAtEnd && part.kind != Modality::kAlways) {
      compilation_.is_exact &= is_always_defined(part.first) && is_always_defined(part.second);
    }
    switch (part.kind) {
      case Modality::kAtEnd:
        return task_.is_temporal && duty.waived ? add_goal_in_time(duty)
                                                : require_at_end(duty, all_of(part.first));
      case Modality::kAlways:
        return keep_true(duty, truth(false));
      case Modality::kSometime:
      case Modality::kWithin:
        return task_.is_temporal ? add_sighting_in_time(duty) : add_sighting(duty);
      case Modality::kAtMostOnce:
        return add_at_most_once(duty);
      case Modality::kSometimeBefore:
        return add_sometime_before(duty);
      case Modality::kSometimeAfter:
      case Modality::kAlwaysWithin:
        return add_response(duty);
      default:
        return task_.is_temporal ? add_hold_in_time(duty) : add_hold(duty);
    }
  }

  // No step may make the condition false, except where `excuse` holds.
  void keep_true(const Duty& duty, const Condition& excuse) {
    each_change(duty, duty.part.first, kFalls, [&](const Site& site, const View& view) {
      require(duty, site, view,
              any_of({site.snap.before({excuse}, view), site.snap.after(duty.part.first, view)}));
    });
  }

  void add_sighting(const Duty& duty) {
    const Modality& part = duty.part;
    each_change(duty, part.first, kRises, [&](const Site& site, const View& view) {
      Condition is_seen = site.snap.after(part.first, view);
      if (part.is_timed()) {
        is_seen =
            all_of({is_seen, comparison(time_after(site), Condition::kAtMost, number(part.until))});
      }
      set_mark(site, view, std::move(is_seen), *part.seen, true);
    });
    require_at_end(duty, atom(*part.seen));
  }

  void add_at_most_once(const Duty& duty) {
    const Modality& part = duty.part;
    each_change(duty, part.first, kRises, [&](const Site& site, const View& view) {
      const Condition holds = site.snap.after(part.first, view);
      require(duty, site, view, negation(all_of({mark(*part.waits, view), holds})));
      set_mark(site, view, holds, *part.seen, true);
    });
    each_change(duty, part.first, kFalls, [&](const Site& site, const View& view) {
      const Condition fails = negation(site.snap.after(part.first, view));
      set_mark(site, view, all_of({mark(*part.seen, view), fails}), *part.waits, true);
    });
  }

  void add_sometime_before(const Duty& duty) {
    const Modality& part = duty.part;
    each_change(duty, part.first, kRises, [&](const Site& site, const View& view) {
      require(duty, site, view,
              any_of({mark(*part.seen, view), negation(site.snap.after(part.first, view))}));
    });
    each_change(duty, part.second, kRises, [&](const Site& site, const View& view) {
      set_mark(site, view, site.snap.after(part.second, view), *part.seen, true);
    });
  }

  // In a temporal task, the time that `always-within` allows is left to the validator. In any
  // other, its `due` counts the steps that are left, so that the states do not go on for ever.
  void add_response(const Duty& duty) {
    const Modality& part = duty.part;
    const bool counts_time = part.is_timed() && !task_.is_temporal;
    const auto begin_waiting = [&](const Site& site, const View& view) {
      const Condition waits =
          all_of({site.snap.after(part.first, view), negation(site.snap.after(part.second, view))});
      set_mark(site, view, waits, *part.waits, true);
      if (!counts_time) return;
      Effect effect;
      effect.updates.push_back(
          {Update::kAssign, Snap::renamed(*part.due, view), number(part.until)});
      add_effect(site, view, all_of({waits, negation(mark(*part.waits, view))}), std::move(effect));
    };
    each_change(duty, part.first, kRises, begin_waiting);
    each_change(duty, part.second, kFalls, begin_waiting);
    each_change(duty, part.second, kRises, [&](const Site& site, const View& view) {
      set_mark(site, view, site.snap.after(part.second, view), *part.waits, false);
    });
    require_at_end(duty, negation(atom(*part.waits)));
    if (counts_time) count_down(duty);
  }

  void count_down(const Duty& duty) {
    const Modality& part = duty.part;
    const Condition has_time = comparison(value_of(*part.due), Condition::kAtLeast, number(1));
    require_of_each_step(duty, any_of({negation(atom(*part.waits)), has_time}));
    for (const Site& site : sites_) {
      const View view = site.snap.view_of_all(duty.variables);
      Effect effect;
      effect.updates.push_back({Update::kDecrease, Snap::renamed(*part.due, view), number(1)});
      add_effect(site, view, site.snap.before({atom(*part.waits), has_time}, view), effect);
    }
    const Symbol& due = task_.symbols[part.due->symbol];
    for (const auto& [function, time] : task_.initial.values) {
      if (function < due.base || function >= due.end()) continue;
      std::vector<ObjectId> arguments;
      while (arguments.size() < due.types.size())
        arguments.push_back(due.argument(function, arguments.size()));
      editor_.set_value(part.due->symbol, arguments, time - steps_so_far());
    }
  }

  // The state after k steps lasts until k + 1, or for ever if it is the last.
  void add_hold(const Duty& duty) {
    const Modality& part = duty.part;
    if (part.until == part.from) return;
    const Condition is_over = part.has_until()
                                  ? comparison(steps(), Condition::kAtLeast, number(part.until))
                                  : truth(false);
    const Condition is_early = comparison(next_step(), Condition::kAtMost, number(part.from));
    require_of_each_step(duty, any_of({is_early, is_over, all_of(part.first)}));
    require_at_end(duty, any_of({is_over, all_of(part.first)}));
  }

  // The workers for schedules want goals that are atoms. So a step of the form's own notes that the
  // condition holds, and whatever makes it false undoes that.
  void add_goal_in_time(const Duty& duty) {
    const Pattern is_met = add_predicate("met", duty.name, duty.variables);
    add_check(duty, truth(true), is_met);
    each_change(duty, duty.part.first, kFalls, [&](const Site& site, const View& view) {
      const Condition is_waived = site.snap.before({duty.unless_waived(truth(false))}, view);
      set_mark(site, view, negation(is_waived), is_met, false);
    });
  }

  void add_sighting_in_time(const Duty& duty) {
    const Modality& part = duty.part;
    add_check(duty, part.is_timed() ? is_until(part.until + kSeparation) : truth(true), *part.seen);
  }

  // A step of the form's own finds that the condition holds, by the time that it has to.
  void add_hold_in_time(const Duty& duty) {
    const Modality& part = duty.part;
    if (part.until <= std::max(part.from, task_.time)) return;
    const Pattern is_held = add_predicate("held", duty.name, duty.variables);
    add_check(duty, is_until(std::max(part.from, task_.time) + kSeparation), is_held);
    const Condition is_over =
        part.has_until() ? negation(is_until(part.until - 2 * kSeparation)) : truth(false);
    keep_true(duty, any_of({negation(atom(is_held)), is_over}));
  }

  // An action that sets a flag, which the goal asks for, where the duty's condition holds.
  void add_check(const Duty& duty, const Condition& is_in_time, const Pattern& flag) {
    Action check{duty.variables, {}, {}};
    append(check.precondition, all_of({all_of(duty.part.first), is_in_time}));
    check.effect.adds.push_back(flag);
    add_action("meeting", duty.name, std::move(check));
    append(form_.goals, for_all(duty.variables, atom(flag)));
    Effect& granted =
        duty.part.variables.empty() ? waiver_.effect : waiver_.effect.nested.emplace_back();
    granted.variables = duty.part.variables;
    granted.adds.push_back(flag);
  }

  // A due date for a goal that stays true once it is met is a cost of the step that meets it. That
  // is how the workers for schedules know late jobs.
  bool is_charged_by_steps(const Constraint& constraint, const std::string& name) {
    const Modality& part = constraint.parts[0];
    const bool is_due_date = constraint.parts.size() == 1 && part.kind == Modality::kWithin &&
                             constraint.variables.empty() && part.variables.empty() &&
                             part.first.size() == 1 && is_lasting_goal(part.first[0]);
    if (!is_due_date || constraint.is_hard()) return false;
    const Duty duty{part, {}, std::nullopt, name};
    const Pattern is_late = flag_that_turns(true, part.until + kSeparation);
    each_change(duty, part.first, kRises, [&](const Site& site, const View& view) {
      Effect effect;
      effect.updates.push_back(penalties_.charge(*constraint.violations));
      add_effect(site, view, atom(is_late), std::move(effect));
    });
    return true;
  }

  bool is_lasting_goal(const Condition& condition) const {
    if (!is_positive_atom(condition) || condition.atom.source != Source::kFluent) return false;
    const auto is_it = [&](const Condition& goal) {
      return is_positive_atom(goal) && goal.atom.base == condition.atom.base;
    };
    const auto undoes_it = [&](const Site& site) {
      return !site.snap.views({condition}, kFalls, {}).empty();
    };
    return std::any_of(task_.goals.begin(), task_.goals.end(), is_it) &&
           std::none_of(sites_.begin(), sites_.end(), undoes_it);
  }

  // Calls visit(site, view) wherever the conjunction can move this way. Where regression cannot
  // tell, a sequential form looks after each step, and a temporal one leaves it to the validator.
  template <class Visit>
  void each_change(const Duty& duty, const std::vector<Condition>& conjuncts, Trend trend,
                   const Visit& visit) {
    const auto can_tell = [&](const Site& site) {
      return site.snap.can_regress(duty.part.first) && site.snap.can_regress(duty.part.second);
    };
    if (!std::all_of(sites_.begin(), sites_.end(), can_tell)) {
      if (!task_.is_temporal) visit(observer(), observer().snap.view_of_all(duty.variables));
      return;
    }
    for (const Site& site : sites_) {
      for (const View& view : site.snap.views(conjuncts, trend, duty.variables)) visit(site, view);
    }
  }

  // An action that does nothing, and that must follow each of the task's own.
  const Site& observer() {
    if (observer_) return *observer_;
    const Pattern is_seen = editor_.add_flag("the state has been observed", true);
    for (const ActionId id : task_.action_ids()) {
      form_.actions[id].precondition.push_back(atom(is_seen));
      form_.actions[id].effect.deletes.push_back(is_seen);
    }
    form_.goals.push_back(atom(is_seen));
    Action observe{{}, {negation(atom(is_seen))}, {}};
    const Snap snap(task_, trends_, observe, Moment::kStart, deadline_);
    observe.effect.adds.push_back(is_seen);
    compilation_.observer = add_action("observing", "the state", std::move(observe));
    return observer_.emplace(Site{compilation_.observer, Moment::kStart, snap});
  }

  void require(const Duty& duty, const Site& site, const View& view, Condition condition) {
    const Condition is_waived = site.snap.before({duty.unless_waived(truth(false))}, view);
    append(form_.actions[site.action].precondition,
           for_all(view.variables, any_of({negation(view.guard), is_waived, std::move(condition)})),
           site.moment);
  }

  void require_of_each_step(const Duty& duty, const Condition& condition) {
    for (const Site& site : sites_) {
      const View view = site.snap.view_of_all(duty.variables);
      require(duty, site, view, site.snap.before({condition}, view));
    }
  }

  void require_at_end(const Duty& duty, Condition condition) {
    append(form_.goals, for_all(duty.variables, duty.unless_waived(std::move(condition))));
  }

  static Condition mark(const Pattern& pattern, const View& view) {
    return atom(Snap::renamed(pattern, view));
  }

  void set_mark(const Site& site, const View& view, Condition condition, const Pattern& pattern,
                bool truth) {
    Effect effect;
    (truth ? effect.adds : effect.deletes).push_back(Snap::renamed(pattern, view));
    add_effect(site, view, std::move(condition), std::move(effect));
  }

  void add_effect(const Site& site, const View& view, Condition condition, Effect effect) {
    condition = all_of({view.guard, std::move(condition)});
    if (is(false, condition)) return;
    effect.variables = view.variables;
    effect.moment = site.moment;
    append(effect.conditions, std::move(condition), site.moment);
    sort_by_level(effect.conditions, effect.variables);
    Action& action = form_.actions[site.action];
    if (is_unconditional(effect) && !action.is_durative) return append_parts(action.effect, effect);
    action.effect.nested.push_back(std::move(effect));
  }

  Pattern add_predicate(const char* word, const std::string& name,
                        const std::vector<Variable>& variables) {
    std::vector<TypeId> types;
    for (const Variable& variable : variables) types.push_back(variable.type);
    return pattern_over(editor_.add_symbol(word + (" " + name), types, Source::kFluent), variables);
  }

  ActionId add_action(const char* word, const std::string& name, Action action) {
    const ActionId id(form_.actions.size());
    editor_.add_action(word + (" " + name) + " #" + std::to_string(id), std::move(action));
    return id;
  }

  // A flag that takes this value at a time.
  Pattern flag_that_turns(bool value, double time) {
    time = without_rounding_error(time);
    const auto [entry, is_new] = flags_.try_emplace({value, time});
    if (!is_new) return entry->second;
    const bool has_turned = time <= task_.time;
    const std::string name =
        (value ? "it is after time " : "it is before time ") + number_text(time);
    entry->second = editor_.add_flag(name, has_turned == value);
    TimedLiteral turn{time, {}};
    (value ? turn.effect.adds : turn.effect.deletes).push_back(entry->second);
    if (!has_turned) form_.timed_literals.push_back(std::move(turn));
    return entry->second;
  }

  // A step can read it up to this time.
  Condition is_until(double time) { return atom(flag_that_turns(false, time + kSeparation)); }

  Expression steps() const { return value_of(*task_.step_count); }
  Expression next_step() const { return operation(steps(), Expression::kAdd, number(1)); }
  Expression time_after(const Site& site) const {
    return site.action == compilation_.observer ? steps() : next_step();
  }

  double steps_so_far() const {
    const double steps = initial_value(task_, task_.step_count->base);
    return std::isnan(steps) ? 0 : steps;
  }

  // Steps past the last time that a constraint names are not counted, which keeps the states few.
  void count_steps() {
    if (!task_.step_count) return;
    double horizon = -1;
    for (const Constraint& constraint : task_.constraints) {
      for (const Modality& part : constraint.parts) {
        if (!part.is_timed() || part.kind == Modality::kAlwaysWithin) continue;
        horizon = std::max(horizon, part.has_until() ? part.until : part.from);
      }
    }
    if (horizon < 0) return;
    Effect count;
    count.conditions.push_back(comparison(steps(), Condition::kAtMost, number(horizon)));
    count.updates.push_back({Update::kIncrease, *task_.step_count, number(1)});
    for (const ActionId id : task_.action_ids()) form_.actions[id].effect.nested.push_back(count);
    editor_.set_value(task_.step_count->symbol, {}, steps_so_far());
  }

  // Neither an undefined comparison nor its negation holds, which the negations here overlook.
  bool is_always_defined(const std::vector<Condition>& conjuncts) const {
    bool is_defined = true;
    each_side(conjuncts, [&](const Expression& side) {
      each_expression(side, [&](const Expression& part) {
        is_defined &= part.kind != Expression::kDivide;
        is_defined &=
            part.kind != Expression::kFunction || has_all_values(task_, part.function.symbol);
      });
    });
    return is_defined;
  }

  const Task& task_;
  Compilation& compilation_;
  Deadline& deadline_;
  const Trends trends_;
  TaskEditor editor_;
  Task& form_;
  Penalties penalties_;
  std::vector<Site> sites_;
  std::optional<Site> observer_;
  Action waiver_;  // of the constraint that is being added
  std::map<std::pair<bool, double>, Pattern> flags_;
};

}  // namespace

Task compiled_task(const Task& task, Deadline& deadline) {
  const auto compilation = std::make_shared<Compilation>();
  compilation->source = std::make_shared<const Task>(task);
  compilation->is_exact = !task.is_temporal;
  Task form = discrete_task(task, deadline);
  if (!task.constraints.empty()) {
    const Task marked = with_first_marks(std::move(form), deadline);
    form = Compiler(marked, *compilation, deadline).run();
  }
  form.is_temporal = task.is_temporal;
  form.compilation = compilation;
  return form;
}

}  // namespace sofai
