#include "lifted/lookahead.h"

#include "ground/grounding.h"
#include "support/sort.h"

namespace sofai::lifted {

Lookahead::Lookahead(Cursor& cursor, Deadline& deadline)
    : cursor_(cursor), deadline_(deadline), achievers_(cursor.task), joins_(achievers_.count()) {}

Plan Lookahead::follow(const datalog::RelaxedPlan& plan) {
  plan_ = &plan;
  list_needs();
  is_done_.assign(plan.steps.size(), false);
  taken_.truncate(0);
  for (std::size_t before = kNone; std::exchange(before, taken_.size()) != taken_.size();) {
    for (std::uint32_t step = 0; step < plan.steps.size(); ++step) {
      deadline_.tick(2);
      if (!is_done_[step]) is_done_[step] = try_step(step);
    }
  }
  return taken_;
}

void Lookahead::list_needs() {
  needs_.clear();
  for (std::uint32_t step = 0; step < plan_->steps.size(); ++step) {
    for (const Condition& condition :
         plan_->steps.bind(cursor_.task, step, binding_).precondition) {
      deadline_.tick(2);
      if (is_fluent_atom(condition)) needs_.emplace_back(condition.atom.ground(binding_), step);
    }
  }
  sort_within(needs_, deadline_);
}

bool Lookahead::try_step(std::uint32_t step) {
  if (has_served(step)) return true;
  const Action& action = plan_->steps.bind(cursor_.task, step, binding_);
  if (cursor_.matcher.holds(action.precondition, binding_)) {
    take_steps_threatened_by(step);
    if (has_served(step) || take_as_planned(step)) return true;
  }
  return take_step_for(plan_->purposes[step]) || take_after_one_more(step);
}

// For a step that lacks a single atom, as when a relaxed plan needs the ferry in one place twice.
bool Lookahead::take_after_one_more(std::uint32_t step) {
  std::optional<Atom> missing;
  for (const Condition& condition : plan_->steps.bind(cursor_.task, step, binding_).precondition) {
    deadline_.tick(2);
    if (cursor_.matcher.holds(condition, binding_)) continue;
    if (missing || !is_fluent_atom(condition)) return false;
    missing = condition.atom.ground(binding_);
  }
  if (!missing) return false;
  const Difference before = cursor_.difference();
  deadline_.tick(before.facts.size() / 8);
  if (!take_step_for({*missing, true})) return false;
  if (has_served(step) || take_as_planned(step)) return true;
  cursor_.move_to(before);
  taken_.truncate(taken_.size() - 1);
  return false;
}

// It leaves those that threaten the step in turn.
void Lookahead::take_steps_threatened_by(std::uint32_t step) {
  Binding own;
  own.back() = 0;
  for (const Pattern& deleted : plan_->steps.bind(cursor_.task, step, own).effect.deletes) {
    const std::pair<Atom, std::uint32_t> first(deleted.ground(own), 0);
    auto need = std::lower_bound(needs_.begin(), needs_.end(), first);
    for (; need != needs_.end() && need->first == first.first; ++need) {
      deadline_.tick(2);
      const std::uint32_t other = need->second;
      if (other == step || is_done_[other] || has_served(other) || threatens(other, step)) continue;
      is_done_[other] = take_as_planned(other);
    }
  }
}

bool Lookahead::threatens(std::uint32_t step, std::uint32_t other) {
  const std::vector<Pattern>& deletes =
      plan_->steps.bind(cursor_.task, step, binding_).effect.deletes;
  return std::any_of(deletes.begin(), deletes.end(), [&](const Pattern& deleted) {
    deadline_.tick(6);
    return std::binary_search(needs_.begin(), needs_.end(),
                              std::pair(deleted.ground(binding_), other));
  });
}

bool Lookahead::has_served(std::uint32_t step) const {
  return cursor_.has(plan_->purposes[step].atom) == plan_->purposes[step].truth;
}

bool Lookahead::take_as_planned(std::uint32_t step) {
  if (!cursor_.try_step(plan_->steps.action(step), plan_->steps.arguments(step))) return false;
  taken_.add(plan_->steps, step);
  return true;
}

bool Lookahead::take_step_for(datalog::RelaxedPlan::Purpose purpose) {
  const auto take = [&](const Achievers::Achiever& achiever) {
    const Action& action = cursor_.task.actions[achiever.action];
    std::optional<Join>& join = joins_[achiever.number];
    if (!join) {
      Query query = Query::of(action);
      query.given = achiever.bound;
      join = cursor_.matcher.join_for(query);
    }
    if (!cursor_.matcher.each_step(achiever.action, *join, binding_, [] { return true; }))
      return false;
    const Span<ObjectId> arguments(binding_.data(), action.parameters.size());
    if (!cursor_.try_step(achiever.action, arguments)) return false;
    taken_.add(achiever.action, arguments.begin(), arguments.size());
    return true;
  };
  return achievers_.each(purpose.atom, purpose.truth, binding_, deadline_, take);
}

}  // namespace sofai::lifted
