#include "relaxation/lookahead.h"

namespace sofai {
namespace {

// A numeric estimate can ask for thousands of repetitions, and every jump is stored.
constexpr std::size_t kExtraRepetitions = 256;

}  // namespace

Lookahead::Lookahead(const Relaxation& relaxation, Transitions& transitions, Deadline& deadline)
    : graph_(relaxation),
      task_(relaxation.task),
      transitions_(transitions),
      deadline_(deadline),
      path_(deadline),
      steps_(deadline),
      pending_(deadline),
      first_need_(deadline, task_.facts.size(), kNone),
      needs_(deadline) {}

Span<OperatorId> Lookahead::follow(const GroundState& start, Span<RelaxedStep> steps,
                                   Span<FactId> goal) {
  for (const RelaxedStep& step : steps_) {
    for (const FactId fact : task_.preconditions[step.op]) first_need_[fact] = kNone;
  }
  state_ = start;
  goal_ = goal;
  first_goal_count_ = start.count(goal);
  steps_to_first_goal_ = 0;
  is_at_goal_ = false;
  path_.clear();
  pending_.clear();
  needs_.clear();
  steps_.assign(steps);
  for (std::uint32_t index = 0; index < steps.size(); ++index) {
    deadline_.tick(8);
    pending_.push_back(index);
    for (const FactId fact : task_.preconditions[steps[index].op]) {
      needs_.push_back({index, first_need_[fact]});
      first_need_[fact] = needs_.size() - 1;
    }
  }
  while (!is_at_goal_ && (take_harmless_steps() || take_first_step() || take_substitute())) {
    const auto is_done = [&](std::uint32_t index) { return steps_[index].repetitions == 0; };
    pending_.resize(std::remove_if(pending_.begin(), pending_.end(), is_done) - pending_.begin());
  }
  return path_;
}

// A truck should be loaded before it drives off.
bool Lookahead::take_harmless_steps() {
  bool has_moved = false;
  for (const std::uint32_t index : pending_) {
    RelaxedStep& step = steps_[index];
    if (is_served(step)) step.repetitions = 0;
    if (step.repetitions == 0 || !is_applicable(step.op)) continue;
    if (!disables_another_step(step.op, step)) has_moved |= take(step);
  }
  return has_moved;
}

bool Lookahead::take_first_step() {
  for (const std::uint32_t index : pending_) {
    if (take(steps_[index])) return true;
  }
  return false;
}

// Replaces a step by an applicable operator that serves the same purpose.
bool Lookahead::take_substitute() {
  for (const std::uint32_t index : pending_) {
    RelaxedStep& step = steps_[index];
    const FactId purpose = task_.fact_of(step.purpose);
    if (step.repetitions == 0 || purpose == kNone || state_.has(purpose)) continue;
    OperatorId best = kNone;
    for (const OperatorId op : graph_.adders[purpose]) {
      if (!is_applicable(op) || transitions_.is_forbidden(op)) continue;
      if (best == kNone || task_.least_cost(op) < task_.least_cost(best)) best = op;
    }
    if (best == kNone || !apply(best)) continue;
    step.repetitions = 0;
    return true;
  }
  return false;
}

bool Lookahead::take(RelaxedStep& step) {
  bool has_moved = false;
  while (step.repetitions > 0 && is_applicable(step.op) && apply(step.op)) {
    has_moved = true;
    --step.repetitions;
    if (path_.size() > steps_.size() + kExtraRepetitions) step.repetitions = 0;
    if (step.repetitions > 0) take_steps_on_the_way();
  }
  return has_moved;
}

// Between the repetitions of a step. A vehicle that goes far should serve the places that it
// passes.
void Lookahead::take_steps_on_the_way() {
  for (const std::uint32_t index : pending_) {
    RelaxedStep& step = steps_[index];
    deadline_.tick();
    const bool adds_a_fact = !task_.adds[task_.first_effect(step.op)].empty();
    if (step.repetitions != 1 || !adds_a_fact || !is_applicable(step.op)) continue;
    if (is_served(step) || disables_another_step(step.op, step)) continue;
    if (apply(step.op)) step.repetitions = 0;
  }
}

bool Lookahead::apply(OperatorId op) {
  if (is_at_goal_ || !transitions_.apply(op, state_)) return false;
  path_.push_back(op);
  is_at_goal_ = state_.has_all(goal_);
  if (steps_to_first_goal_ == 0) {
    deadline_.tick(goal_.size() / 2);
    if (state_.count(goal_) > first_goal_count_) steps_to_first_goal_ = path_.size();
  }
  return true;
}

// Whether a step has nothing left to add.
bool Lookahead::is_served(const RelaxedStep& step) const {
  const FactId purpose = task_.fact_of(step.purpose);
  if (purpose == kNone || !state_.has(purpose)) return false;
  return state_.has_all(task_.adds[task_.first_effect(step.op)]);
}

bool Lookahead::is_applicable(OperatorId op) const {
  deadline_.tick(2);
  return state_.has_all(task_.preconditions[op]);
}

bool Lookahead::disables_another_step(OperatorId op, const RelaxedStep& step) const {
  for (const FactId fact : task_.deletes[task_.first_effect(op)]) {
    for (std::uint32_t need = first_need_[fact]; need != kNone; need = needs_[need].next) {
      const RelaxedStep& other = steps_[needs_[need].step];
      if (&other != &step && other.repetitions > 0 && is_applicable(other.op)) return true;
    }
  }
  return false;
}

}  // namespace sofai
