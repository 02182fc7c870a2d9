#include "overlap/relaxed_graph.h"

namespace sofai::overlap {

// Dijkstra's algorithm, in which a rule fires when the last of its needs arrives.
bool RelaxedGraph::explore(const SnapPlan& plan, Goal goal) {
  begin(plan);
  std::size_t open_goals = task_.ground.goal.size();
  const auto is_done = [&] { return open_goals == 0 && have_running_steps_ended(); };
  while (!arrivals_.empty() && (goal == Goal::kEarliestTimes || !is_done())) {
    const Arrival arrival = arrivals_.pop();
    if (arrival.time > times_[arrival.node]) continue;
    const Span<std::uint32_t> consumers = consumers_[arrival.node];
    deadline_.tick(20 + consumers.size());
    open_goals -= is_goal_[arrival.node];
    for (const std::uint32_t rule : consumers) {
      if (--open_needs_[rule] == 0) fire(rule, times_[arrival.node]);
    }
  }
  return is_done();
}

void RelaxedGraph::begin(const SnapPlan& plan) {
  plan_ = &plan;
  times_.assign(times_.size(), Deadline::kNever);
  rule_times_.assign(rules.size(), Deadline::kNever);
  open_needs_.assign(need_counts_);
  arrivals_.clear();
  misses_.clear();
  for (const FactId fact : task_.ground.facts.ids()) {
    const Fact::Kind kind = task_.ground.facts[fact].kind;
    deadline_.tick(kind == Fact::kFluent ? 1 : 8);
    if (kind == Fact::kDerived) continue;
    if (!model_.reads_duration(fact) && !plan.state.is_within_stretch(fact)) continue;
    double time = 0;
    task_.each_item(fact,
                    [&](ItemId item) { time = std::max(time, plan.ordering.written_at(item)); });
    reach(fact, time, kNone);
  }
  for (const SnapPlan::Running& running : plan.running()) {
    const PlacedStep& step = plan.steps()[running.step];
    reach(due_node(step.id), plan.time(step.end), kNone);
  }
  for (const std::uint32_t id : free_rules_) {
    const Rule& rule = rules[id];
    if (rule.kind != Rule::kTimedLiteral) {
      fire(id, 0);
      continue;
    }
    const ItemId item = rule.subject;
    const TimedChange& change = task_.timed_changes[item][rule.change];
    if (&change >= plan.state.pending(item).begin()) fire(id, std::max(change.time - slack_, 0.0));
  }
}

void RelaxedGraph::reach(std::uint32_t node, double time, std::uint32_t rule) {
  if (time >= times_[node]) return;
  times_[node] = time;
  supporters_[node] = rule;
  arrivals_.push({time, node});
}

void RelaxedGraph::fire(std::uint32_t id, double time) {
  deadline_.tick(8);
  const Rule& rule = rules[id];
  if (!floors.empty() && rule.is_of_step()) time = std::max(time, floors[rule.step()]);
  for (double tried = -1; tried != time;) {
    tried = time;
    for (const WindowNeed need : windows_[id]) {
      const double next = next_window(need, time);
      if (next == Deadline::kNever) return misses_.push_back({id, time, need});
      time = next;
    }
  }
  rule_times_[id] = std::min(rule_times_[id], time);
  for (const std::uint32_t node : gives[id]) reach(node, time, id);
  if (rule.kind == Rule::kStart && task_.steps[rule.step()].is_durative()) {
    reach(due_node(rule.step()), time + duration(rule.step()), id);
  }
}

// The earliest time from `time` on at which the literal holds for long enough.
double RelaxedGraph::next_window(WindowNeed need, double time) const {
  const AtomLiteral literal = *model_.literal(need.fact);
  bool is_open = plan_->state.holds(need.fact);
  for (const TimedChange& change : plan_->state.pending(literal.atom)) {
    deadline_.tick(2);
    const bool opens = (change.value != 0) == literal.truth;
    if (opens == is_open) continue;
    if (opens) {
      time = std::max(time, change.time - slack_);
    } else if (!is_cheaper(change.time + slack_, time + need.length)) {
      return time;
    }
    is_open = opens;
  }
  return is_open ? time : Deadline::kNever;
}

double RelaxedGraph::time_of_goal() const {
  const auto is_timed = [&](ItemId item) { return task_.is_timed(item); };
  double time = 0;
  for (const FactId goal : task_.ground.goal) {
    const Span<ItemId> items = task_.items_read[goal];
    if (std::none_of(items.begin(), items.end(), is_timed)) time = std::max(time, times_[goal]);
  }
  return time;
}

bool RelaxedGraph::have_running_steps_ended() const {
  const auto has_ended = [&](const SnapPlan::Running& running) {
    return rule_times_[start_rule(plan_->steps()[running.step].id) + 1] != Deadline::kNever;
  };
  return std::all_of(plan_->running().begin(), plan_->running().end(), has_ended);
}

}  // namespace sofai::overlap
