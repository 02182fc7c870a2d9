#include "overlap/relaxed_plan.h"

namespace sofai::overlap {

SnapMove first_move_of(const SnapPlan& plan, TimedStepId step, Splitting splitting) {
  const StepTraits& traits = plan.model.traits[step];
  const TimedTask& task = plan.model.task;
  if (task.duration_range(step, plan.state.actual().values).longest <= 0) {
    return {SnapMove::kInstant, step};
  }
  const bool is_split = splitting == Splitting::kAllSteps || traits.encloses ||
                        traits.may_start_jointly || plan.is_open();
  return {is_split ? SnapMove::kStart : SnapMove::kWhole, step};
}

RelaxedSnapPlanner::RelaxedSnapPlanner(const SnapModel& model, Splitting splitting,
                                       Deadline& deadline)
    : model_(model),
      task_(model.task),
      splitting_(splitting),
      deadline_(deadline),
      graph_(model,
             splitting == Splitting::kAllSteps ? RelaxedGraph::Scope::kPlanned
                                               : RelaxedGraph::Scope::kLikely,
             deadline),
      is_wanted_(deadline),
      is_taken_(deadline),
      waits_(deadline) {}

bool RelaxedSnapPlanner::evaluate(const SnapPlan& plan) {
  least_makespan_ = plan.makespan();
  if (!graph_.explore(plan, RelaxedGraph::Goal::kEarliestGoal)) return false;
  note_least_makespan(plan);
  plan_ = &plan;
  is_wanted_.assign(graph_.node_count(), false);
  is_taken_.assign(graph_.rules.size(), false);
  waits_.assign(task_.item_count(), 0);
  timed_moves_.clear();
  repeats_ = 0;
  for (const FactId goal : task_.ground.goal) {
    want(goal);
    wait_for_reads(goal, Deadline::kNever);
  }
  for (const SnapPlan::Running& running : plan.running()) {
    const TimedStepId step = plan.steps()[running.step].id;
    const std::uint32_t end = graph_.start_rule(step) + 1;
    is_wanted_[graph_.due_node(step)] = true;
    take(end);
    const double time =
        std::max(graph_.time_of_rule(end), plan.time(plan.steps()[running.step].end));
    timed_moves_.push_back({time, {SnapMove::kEnd, step}});
  }
  while (!agenda_.empty()) {
    const std::uint32_t node = agenda_.back();
    agenda_.pop_back();
    take(graph_.supporter(node));
    if (graph_.is_fact(node)) count_repeats(FactId(node));
  }
  const auto is_earlier = [](const TimedMove& a, const TimedMove& b) { return a.time < b.time; };
  deadline_.tick(24 * timed_moves_.size());
  std::stable_sort(timed_moves_.begin(), timed_moves_.end(), is_earlier);
  moves_.clear();
  for (const TimedMove& timed : timed_moves_) moves_.push_back(timed.move);
  return true;
}

// A goal that a timed literal gives need not lie within the makespan.
void RelaxedSnapPlanner::note_least_makespan(const SnapPlan& plan) {
  least_makespan_ = std::max(least_makespan_, graph_.time_of_goal());
  for (const SnapPlan::Running& running : plan.running()) {
    const std::uint32_t end = graph_.start_rule(plan.steps()[running.step].id) + 1;
    least_makespan_ = std::max(least_makespan_, graph_.time_of_rule(end));
  }
}

void RelaxedSnapPlanner::want(std::uint32_t node) {
  if (!std::exchange(is_wanted_[node], true) && graph_.supporter(node) != kNone)
    agenda_.push_back(node);
}

void RelaxedSnapPlanner::take(std::uint32_t id) {
  if (std::exchange(is_taken_[id], true)) return;
  const RelaxedGraph::Rule& rule = graph_.rules[id];
  const double time = graph_.time_of_rule(id);
  deadline_.tick(16 + 4 * graph_.needs[id].size());
  for (const std::uint32_t node : graph_.needs[id]) {
    want(node);
    if (!graph_.is_fact(node) || !rule.is_of_step()) continue;
    const FactId fact(node);
    if (model_.literal(fact)) wait_for_reads(fact, time);
  }
  if (rule.kind == RelaxedGraph::Rule::kTimedLiteral) wait_until(rule.subject, time);
  if (rule.kind == RelaxedGraph::Rule::kStartEffect) take(graph_.start_rule(rule.step()));
  if (rule.kind == RelaxedGraph::Rule::kStart) take_step(rule.step());
}

// A step that starts must also end.
void RelaxedSnapPlanner::take_step(TimedStepId step) {
  const std::uint32_t start = graph_.start_rule(step);
  const double time = graph_.time_of_rule(start);
  const SnapMove move = first_move_of(*plan_, step, splitting_);
  timed_moves_.push_back({time, move});
  if (!task_.steps[step].is_durative()) return;
  double end_time = graph_.time_of_rule(start + 1);
  if (end_time == Deadline::kNever) {
    end_time = time + graph_.duration(step);
  } else {
    take(start + 1);
  }
  if (move.kind == SnapMove::kStart) timed_moves_.push_back({end_time, {SnapMove::kEnd, step}});
}

void RelaxedSnapPlanner::wait_until(ItemId item, double time) {
  const Span<TimedChange> pending = plan_->state.pending(item);
  for (; waits_[item] < pending.size() && pending[waits_[item]].time <= time; ++waits_[item]) {
    timed_moves_.push_back({pending[waits_[item]].time, {SnapMove::kWait, item}});
  }
}

// What closes a window at the very time of a snap is not waited for.
void RelaxedSnapPlanner::wait_for_reads(FactId fact, double time) {
  const std::optional<AtomLiteral> literal = model_.literal(fact);
  for (const ItemId item : task_.items_read[fact]) {
    for (const TimedChange& change : plan_->state.pending(item)) {
      const bool closes = literal && (change.value != 0) != literal->truth;
      if (change.time > time || (closes && change.time == time)) break;
      wait_until(item, change.time);
    }
  }
}

// A step that moves a number the right way may have to be taken many times.
void RelaxedSnapPlanner::count_repeats(FactId id) {
  constexpr double kMostRepeats = 1000;
  const Fact& fact = task_.ground.facts[id];
  if (fact.kind != Fact::kComparison) return;
  const std::uint32_t change = graph_.needs[graph_.supporter(id)][0];
  const RelaxedGraph::Rule& rule = graph_.rules[graph_.supporter(change)];
  if (!rule.is_of_step() || model_.traits[rule.step()].is_stretchable) return;
  const Numbers& numbers = task_.numbers();
  const Comparison& comparison = numbers.comparisons[fact.comparison()];
  const auto shortfall = [&] {
    return numbers.value(comparison.right, values_) - numbers.value(comparison.left, values_);
  };
  values_ = plan_->state.actual().values;
  deadline_.tick(48 + values_.size() / 4);
  values_[task_.duration_variable] = task_.duration_range(rule.step(), values_).shortest;
  const double before = shortfall();
  each_effect_of_step(task_, rule.step(), [&](EffectId effect) {
    for (const GroundUpdate& update : task_.ground.updates[effect]) {
      double& value = values_[update.variable];
      value = updated(update.kind, value, numbers.value(update.amount, values_));
    }
  });
  const double repeats = std::ceil(before / (before - shortfall())) - 1;
  if (repeats > 0 && std::isfinite(repeats)) repeats_ += std::min(repeats, kMostRepeats);
}

}  // namespace sofai::overlap
