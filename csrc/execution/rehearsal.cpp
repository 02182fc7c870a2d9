#include "execution/rehearsal.h"

#include "pddl/analysis.h"
#include "sim/monitor.h"
#include "support/sort.h"

namespace sofai {
namespace {

bool is_write(const Access& access) { return access.kind >= Access::kAdd; }

// Whether a change must not overtake this access by the end of a running step.
bool spoils(const Access& change, const Access& awaited) {
  if (is_write(awaited)) return change.kind != awaited.kind;
  return awaited.need == (change.kind == Access::kAdd ? Reads::Read::kFalse : Reads::Read::kTrue);
}

bool matters_beyond_bounds(const Action& action) {
  bool matters = has_continuous_effect(action);
  each_side_and_amount(action.effect, [&](const Expression& expression) {
    matters |= contains(expression, Expression::kDuration);
  });
  for (const Condition& condition : action.precondition) {
    matters |= reads_duration(condition) && !is_duration_constraint(condition);
  }
  return matters;
}

}  // namespace

// Effects happen whether or not the conditions hold, so one fault does not bring on many more.
class PlanInTask::Rehearser {
 public:
  Rehearser(PlanInTask& plan, const OldTimes& old)
      : plan_(plan),
        old_(old),
        task_(plan.task),
        world_(task_, plan.deadline_),
        monitor_(task_, world_),
        has_ended_(task_.running.size()),
        has_happened_(task_.timed_literals.size()),
        ends_by_item_(plan.footprints_.items()) {
    result_.is_left_out = old.is_left_out;
    for (const Timing& timing : old.timings)
      result_.lengths.push_back({timing.duration, timing.duration});
    for (const Action& action : task_.actions)
      can_stretch_.push_back(!matters_beyond_bounds(action));
    for (std::uint32_t step = plan.steps.size(); step < plan.by_step_.size(); ++step) {
      for (const Access& access : plan.by_step_[step].accesses) {
        ends_by_item_[access.item].push_back({step, access});
      }
    }
    world_.reset();
    if (!task_.constraints.empty()) {
      monitor_.log = &violations_;
      monitor_.begin(plan.deadline_);
    }
  }

  Rehearsal run() {
    for (const Event& event : plan_.events(old_)) {
      if (event.kind == Event::kLiteral) {
        let_happen(event.index, event.time);
      } else if (event.index >= plan_.steps.size()) {
        let_end(event.index, event.time);
      } else if (!result_.is_left_out[event.index]) {
        take(event, /*may_be_done=*/event.kind == Event::kStart && event.time <= old_.done_until);
      }
      if (monitor_.is_active()) monitor_.observe(event.time, plan_.deadline_);
    }
    if (monitor_.is_active()) monitor_.conclude(plan_.deadline_);
    result_.faults += violations_.size() + task_.goals.size() - world_.satisfied_goals();
    return std::move(result_);
  }

 private:
  struct EndAccess {
    std::uint32_t step;
    Access access;
  };

  void take(const Event& event, bool may_be_done) {
    const Moment moment = event.kind == Event::kStart ? Moment::kStart : Moment::kEnd;
    move_up_what_it_needs(event);
    const Action& action = bind(event.index);
    const bool applies = holds_at(moment, action);
    if (may_be_done && (!applies || has_been_left_behind(event))) {
      result_.is_left_out[event.index] = true;
      return;
    }
    result_.faults += !applies;
    if (event.kind == Event::kStart && action.is_durative) fit_duration(event.index, action);
    apply(timed_effects(action), moment);
    if (event.kind == Event::kStart) result_.faults += !holds_at(Moment::kOverAll, action);
    result_.order.push_back(event);
  }

  // Whether a step that should be over lacks what it needs over all, as when its robot has gone on.
  bool has_been_left_behind(const Event& start) {
    if (old_.timings[start.index].end() > old_.done_until) return false;
    const std::vector<Access>& accesses = plan_.footprint_of(start.index).accesses;
    return std::any_of(accesses.begin(), accesses.end(), [&](const Access& hold) {
      if (hold.kind != Access::kHold || hold.need == Reads::Read::kAny) return false;
      const auto provides_it = [&](const Access& own) {
        return own.item == hold.item && is_write(own) && !own.is_at_end;
      };
      return is_lacking(start, hold) && !follows_clock(plan_.footprints_.atom_of(hold.item)) &&
             std::none_of(accesses.begin(), accesses.end(), provides_it);
    });
  }

  void let_end(std::uint32_t step, double time) {
    const std::size_t running = step - plan_.steps.size();
    if (has_ended_[running]) return;
    has_ended_[running] = true;
    const Event end{time, Event::kEnd, step};
    move_up_what_it_needs(end);
    apply(timed_effects(bind(step)), Moment::kEnd);
    result_.order.push_back(end);
  }

  void let_happen(std::uint32_t literal, double time) {
    if (has_happened_[literal]) return;
    has_happened_[literal] = true;
    apply({&task_.timed_literals[literal].effect, 1}, Moment::kStart);
    result_.order.push_back({time, Event::kLiteral, literal});
  }

  void move_up_what_it_needs(const Event& event) {
    if (old_.is_order_right) return;
    const bool is_at_end = event.kind == Event::kEnd;
    for (const Access& access : plan_.footprint_of(event.index).accesses) {
      if (access.item >= ends_by_item_.size() || access.is_at_end != is_at_end) continue;
      for (const auto& [step, awaited] : ends_by_item_[access.item]) {
        if (has_ended_[step - plan_.steps.size()]) continue;
        const bool must_wait = is_write(access) ? spoils(access, awaited)
                                                : is_write(awaited) && is_lacking(event, access);
        if (must_wait) let_end(step, event.time);
      }
      if (is_write(access) || access.item >= plan_.footprints_.turns.size()) continue;
      if (access.need != Reads::Read::kAny &&
          follows_clock(plan_.footprints_.atom_of(access.item))) {
        continue;  // the network finds it a window
      }
      const std::vector<Item>& items = plan_.footprints_.literal_items;
      for (std::uint32_t literal = 0; literal < items.size(); ++literal) {
        if (items[literal] != access.item || has_happened_[literal]) continue;
        if (!is_lacking(event, access)) break;
        let_happen(literal, event.time);
      }
    }
  }

  bool is_lacking(const Event& event, const Access& read) {
    if (read.need != Reads::Read::kAny) {
      return world_.has(plan_.footprints_.atom_of(read.item)) != (read.need == Reads::Read::kTrue);
    }
    const Moment moment = read.is_at_end ? Moment::kEnd : Moment::kStart;
    return !holds_at(read.kind == Access::kHold ? Moment::kOverAll : moment, bind(event.index));
  }

  bool follows_clock(Atom atom) const {
    return !plan_.is_changed_by_actions_[task_.symbol_of(atom)];
  }

  bool holds_at(Moment moment, const Action& action) {
    plan_.deadline_.tick(action.precondition.size());
    for (const Condition& condition : action.precondition) {
      if (condition.moment != moment || is_duration_constraint(condition)) continue;
      if (world_.holds(condition, binding_)) continue;
      const bool is_window = condition.kind == Condition::kAtom &&
                             condition.atom.source == Source::kFluent &&
                             !plan_.is_changed_by_actions_[condition.atom.symbol];
      if (!is_window) return false;
    }
    return true;
  }

  // A duration that the validator lets pass stays as it is. So does one that may follow continuous
  // change, which only the validator knows exactly.
  void fit_duration(std::uint32_t step, const Action& action) {
    double shortest = 0, longest = Deadline::kNever;
    bool is_kept = false;
    for (const Condition& condition : action.precondition) {
      if (!is_duration_constraint(condition) || condition.negated) continue;
      if (condition.moment != Moment::kStart) continue;
      if (task_.is_hybrid && reads_a_fluent(condition.sides[1])) {
        is_kept = true;
        continue;
      }
      const Condition::Relation relation = condition.relation;
      const double bound = on_grid_if_near(world_.value(condition.sides[1], binding_));
      const double margin =
          relation == Condition::kLess || relation == Condition::kGreater ? kTimeGrid : 0;
      if (relation >= Condition::kEqual) shortest = std::max(shortest, bound + margin);
      if (relation <= Condition::kEqual) longest = std::min(longest, bound - margin);
    }
    double& duration = world_.duration;
    const double fitted = std::max(shortest, std::min(duration, longest));
    if (std::abs(fitted - duration) > kDefaultTolerance / 2) duration = fitted;
    result_.faults += shortest > longest + kDefaultTolerance;
    const bool can_stretch =
        !is_kept && can_stretch_[plan_.steps.action(step)] && longest > shortest;
    result_.lengths[step] = {duration, can_stretch ? std::max(longest, duration) : duration};
  }

  // A condition of an earlier moment is read in the state of the effect's own. Continuous change
  // happens all at once, at the step's end.
  void apply(Span<Effect> effects, Moment moment) {
    world_.begin(change_);
    const auto holds = [&](const Condition& part) { return world_.holds(part, binding_); };
    for (const Effect& effect : effects) {
      const bool is_continuous = effect.moment == Moment::kOverAll;
      if (moment != (is_continuous ? Moment::kEnd : effect.moment)) continue;
      const std::size_t first = change_.assignments.size();
      scan(task_, plan_.deadline_, effect.variables, effect.conditions, binding_, holds, [&] {
        world_.collect(effect, binding_, change_);
        return false;
      });
      if (!is_continuous) continue;
      for (std::size_t index = first; index < change_.assignments.size(); ++index) {
        change_.assignments[index].amount *= flow_time_;
      }
    }
    if (world_.resolve(change_)) world_.commit(change_);
  }

  const Action& bind(std::uint32_t step) {
    if (step < plan_.steps.size()) {
      flow_time_ = world_.duration = result_.lengths[step].shortest;
      return plan_.steps.bind(task_, step, binding_);
    }
    const RunningStep& running = task_.running[step - plan_.steps.size()];
    world_.duration = running.duration;
    flow_time_ = running.end() - task_.time;
    return running.bind(task_, binding_);
  }

  PlanInTask& plan_;
  const OldTimes& old_;
  const Task& task_;
  World world_;
  Monitor monitor_;
  std::vector<Monitor::Violation> violations_;
  double flow_time_ = 0;  // of the step that is bound: its duration, or what is left of that
  Change change_;
  Binding binding_{};
  Rehearsal result_;
  std::vector<bool> can_stretch_;               // by action
  std::vector<bool> has_ended_, has_happened_;  // by running step, and by timed literal
  std::vector<std::vector<EndAccess>> ends_by_item_;
};

PlanInTask::PlanInTask(const Task& task, const Plan& steps, Deadline& deadline)
    : task(task),
      steps(steps),
      deadline_(deadline),
      footprints_(task, deadline),
      by_step_(steps.size()),
      has_footprint_(steps.size()),
      is_changed_by_actions_(symbols_changed_by_actions(task)) {
  for (const RunningStep& step : task.running) by_step_.push_back(footprints_.of(step));
}

std::vector<Event> PlanInTask::events(const OldTimes& times) const {
  const Span<Timing> timings = times.timings;
  std::vector<Event> events;
  for (std::uint32_t step = 0; step < timings.size(); ++step) {
    if (times.is_left_out[step]) continue;
    events.push_back({timings[step].start, Event::kStart, step});
    if (!task.actions[steps.action(step)].is_durative) continue;
    events.push_back({without_rounding_error(timings[step].end()), Event::kEnd, step});
  }
  for (std::uint32_t index = 0; index < task.running.size(); ++index) {
    const double end =
        times.running_ends.empty() ? task.running[index].end() : times.running_ends[index];
    const std::uint32_t step = steps.size() + index;
    events.push_back({without_rounding_error(end), Event::kEnd, step});
  }
  for (std::uint32_t index = 0; index < task.timed_literals.size(); ++index) {
    events.push_back({task.timed_literals[index].time, Event::kLiteral, index});
  }
  const auto rank = [&](const Event& event) {
    const bool follows_its_start = event.kind == Event::kEnd && event.index < timings.size() &&
                                   timings[event.index].start >= event.time;
    return std::tuple(follows_its_start, event.kind, event.index);
  };
  sort_within(events, deadline_, [&](const Event& a, const Event& b) {
    return a.time != b.time ? a.time < b.time : rank(a) < rank(b);
  });
  return events;
}

Rehearsal PlanInTask::rehearse(const OldTimes& times) { return Rehearser(*this, times).run(); }

TemporalNetwork PlanInTask::network(Span<Event> order, Span<TemporalNetwork::Length> lengths) {
  for (const Event& event : order) {
    if (event.kind == Event::kStart) footprint_of(event.index);
  }
  return TemporalNetwork(task, footprints_, by_step_, order, lengths, deadline_);
}

const Footprint& PlanInTask::footprint_of(std::uint32_t step) {
  if (step < steps.size() && !has_footprint_[step]) {
    Binding binding{};
    by_step_[step] = footprints_.of(steps.bind(task, step, binding), binding);
    has_footprint_[step] = true;
  }
  return by_step_[step];
}

}  // namespace sofai
