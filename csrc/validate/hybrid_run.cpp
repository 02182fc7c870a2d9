// The part of TimedRun that hands the time between happenings to Dynamics.
#include "validate/timed_run.h"

namespace sofai {

void TimedRun::begin_dynamics() {
  if (!dynamics_) {
    dynamics_ = std::make_unique<Dynamics>(task_, world_, monitor_, *deadline_);
    dynamics_->observer = [this](const Occurrence& event, const Change& change) {
      if (event.schema) note_event(event, change);
      if (dynamics_observer) dynamics_observer(dynamics_->now, event, change);
    };
  }
  dynamics_->reset(task_.time, task_.initial.facts, *deadline_);
  dynamics_->tolerance = tolerance_;
  dynamics_->tests_invariants = scope_.checks != RunScope::kNothing;
  event_writes_.clear();
}

void TimedRun::note_event(const Occurrence& event, const Change& change) {
  const auto note = [&](Atom atom, Touch::Kind kind) {
    deadline_->tick(16);
    event_writes_[atom] = {event, dynamics_->now, kind};
  };
  for (const Atom atom : change.deletes) note(atom, Touch::kDelete);
  for (const Atom atom : change.adds) note(atom, Touch::kAdd);
  for (const Change::Assignment& each : change.assignments) {
    note(each.fluent, is_additive(each.kind) ? Touch::kIncrease : Touch::kAssign);
  }
}

std::optional<TimedFault> TimedRun::pass_until(double time) {
  return take_over(dynamics_->pass_until(time));
}

void TimedRun::note_happening(const Change& change) {
  dynamics_->note(change);
  if (event_writes_.empty()) return;
  for (const Atom atom : change.deletes) event_writes_.erase(atom);
  for (const Atom atom : change.adds) event_writes_.erase(atom);
  for (const Value& value : change.values) event_writes_.erase(value.first);
}

void TimedRun::add_ongoing(std::uint32_t step) {
  OngoingStep ongoing{step, kNone, {}, timing_of(step)};
  if (step < timings_.size()) {
    ongoing.action = plan_->action(step);
    ongoing.arguments = plan_->arguments(step);
  } else {
    ongoing.action = task_.running[step - timings_.size()].action;
    ongoing.arguments = task_.running[step - timings_.size()].arguments;
  }
  if (const auto made = promises_.find(step); made != promises_.end()) {
    ongoing.promises = made->second;
  }
  dynamics_->steps.push_back(std::move(ongoing));
}

std::optional<TimedFault> TimedRun::settle(double now) {
  std::vector<OngoingStep>& steps = dynamics_->steps;
  const auto has_ended = [&](const OngoingStep& step) { return step.timing.end() <= now; };
  steps.erase(std::remove_if(steps.begin(), steps.end(), has_ended), steps.end());
  return take_over(dynamics_->settle());
}

// Takes over the time, the promises that have been broken, and the fault.
std::optional<TimedFault> TimedRun::take_over(const Dynamics::Outcome& outcome) {
  now_ = dynamics_->now;
  for (const OngoingStep& step : dynamics_->steps) {
    if (!step.promises.empty()) promises_[step.number] = step.promises;
  }
  if (!outcome) return std::nullopt;
  dynamic_fault_ = outcome;
  const bool is_invariant = outcome->kind == DynamicFault::kInvariant;
  const auto kind = is_invariant ? TimedFault::kCondition : TimedFault::kDynamics;
  return TimedFault{kind, outcome->step, Moment::kOverAll, now_};
}

}  // namespace sofai
