#include "dispatch/orders.h"

namespace sofai::dispatch {
namespace {

// Of an atom or its negation.
FactId atom_of(const TimedTask& task, FactId literal) {
  const Fact& fact = task.ground.facts[literal];
  return fact.is_negation() ? fact.negated() : literal;
}

}  // namespace

Orders::Orders(const StepTable& table, Deadline& deadline)
    : table_(table),
      task_(table.task),
      deadline_(deadline),
      is_key_(deadline, table.size(), false),
      is_stage_(deadline, task_.ground.facts.size(), false),
      wanders_(deadline, task_.ground.facts.size(), false),
      is_ever_deleted_(deadline, task_.ground.facts.size(), false),
      visits_(deadline, task_.ground.facts.size(), 0) {
  find_wandering_atoms();
  for (const FactId fact : task_.itemised_goal) add_goal(fact);
  for (const FactId fact : task_.rewarded_goals) add_goal(fact);
  for (Goal& goal : goals_) {
    if (goal.is_order || goal.fact >= task_.atom_count()) continue;
    deadline.tick(4 * goals_.size());
    for (GoalNumber other = 0; other < goals_.size(); ++other) {
      if (!is_order(other) || is_quota(other)) continue;
      if (share_an_object(goal.fact, atom_of(task_, fact_of(other)))) goal.related.push_back(other);
    }
  }
}

// A goal that an atom be false is an order if no step makes it true again.
void Orders::add_goal(FactId fact) {
  Goal& goal = goals_.emplace_back(Goal{fact});
  if (only_comes_nearer(fact)) {
    goal.is_order = goal.is_quota = true;
    for (const TimedStepId step : table_.providers[fact]) is_key_[step] = true;
    find_reward_and_deadline(goal);
  }
  if (!task_.ground.facts[fact].is_set_by_effects()) return;
  const FactId atom = atom_of(task_, fact);
  const bool moves_on = atom == fact ? !wanders_[atom] : table_.providers[atom].empty();
  goal.is_order = moves_on && !task_.holds(fact, task_.initial_state) && !task_.is_timed(atom);
  goal.is_order |= is_optional(goals_.size() - 1);
  if (!goal.is_order) return;
  find_stages(goal);
  find_reward_and_deadline(goal);
}

// Whether a fact asks for a level of a stock that steps only ever bring nearer.
bool Orders::only_comes_nearer(FactId fact) const {
  const Threshold& threshold = table_.thresholds[fact];
  if (threshold.variable == kNone || task_.holds(fact, task_.initial_state)) return false;
  const ItemId item = task_.item_of(threshold.variable);
  const Buffer<bool>& goes_back =
      threshold.weight > 0 ? table_.stocks.can_fall : table_.stocks.can_rise;
  return table_.stocks.is_stock[item] && !goes_back[item];
}

// Kahn's algorithm, on the graph in which a step leads from an atom that it deletes to one of the
// same predicate that it adds. What cannot be put in order lies on a cycle, or after one.
void Orders::find_wandering_atoms() {
  const GroundTask& ground = task_.ground;
  Rows<FactId> successors(deadline_);
  successors.group(task_.atom_count(), deadline_, [&](auto put) {
    for (const TimedStepId step : table_.ids()) {
      for (const FactId from : table_.deletes[step]) {
        is_ever_deleted_[from] = true;
        for (const FactId to : table_.adds[step]) {
          deadline_.tick();
          if (from != to && ground.facts[from].symbol == ground.facts[to].symbol) put(from, to);
        }
      }
    }
  });
  Buffer<std::uint32_t> predecessors(deadline_, task_.atom_count(), 0);
  const Ids<FactId> atoms(task_.atom_count());
  for (const FactId atom : atoms) {
    for (const FactId next : successors[atom]) ++predecessors[next];
  }
  for (const FactId atom : atoms) {
    wanders_[atom] = predecessors[atom] > 0;
    if (!wanders_[atom]) frontier_.push_back(atom);
  }
  for (std::size_t next = 0; next < frontier_.size(); ++next) {
    deadline_.tick(1 + successors[frontier_[next]].size());
    for (const FactId atom : successors[frontier_[next]]) {
      if (--predecessors[atom] > 0) continue;
      wanders_[atom] = false;
      frontier_.push_back(atom);
    }
  }
}

// Works back from the goal, through the needs of its key steps.
void Orders::find_stages(Goal& goal) {
  const FactId subject = atom_of(task_, goal.fact);
  is_stage_[goal.fact] = subject == goal.fact;
  visits_[goal.fact] = ++walks_;
  frontier_.assign(1, goal.fact);
  for (std::size_t next = 0; next < frontier_.size(); ++next) {
    const FactId stage = frontier_[next];
    goal.can_go_back |= task_.holds(stage, task_.initial_state) && !table_.providers[stage].empty();
    for (const TimedStepId step : table_.providers[stage]) {
      deadline_.tick(4 + 4 * table_.needs[step].size());
      is_key_[step] = true;
      for (const Need& need : needs_for(step, stage)) {
        if (visits_[need.fact] == walks_ || !can_be_stage_of(need.fact, subject)) continue;
        visits_[need.fact] = walks_;
        is_stage_[need.fact] = true;
        frontier_.push_back(need.fact);
      }
    }
  }
}

void Orders::find_reward_and_deadline(Goal& goal) const {
  double least_cost = Deadline::kNever;
  for (const TimedStepId step : table_.providers[goal.fact])
    least_cost = std::min(least_cost, table_.facts[step].cost);
  goal.reward = std::max(-least_cost, 0.0);
  goal.deadline = 0;
  for (const TimedStepId step : table_.providers[goal.fact]) {
    if (table_.facts[step].cost == least_cost)
      goal.deadline = std::max(goal.deadline, last_chance(step));
  }
}

// With the conditions of the effect, as when an oven bakes only what is in it. They last until the
// next call.
Span<Need> Orders::needs_for(TimedStepId step, FactId stage) {
  const Span<FactId> conditions = table_.conditions_for(step, stage);
  if (conditions.empty()) return table_.needs[step];
  deadline_.tick(8 + table_.adds[step].size() / 2);
  needs_.assign(table_.needs[step].begin(), table_.needs[step].end());
  for (const FactId fact : conditions) needs_.push_back({fact, /*is_consumed=*/false});
  return needs_;
}

bool Orders::can_be_stage_of(FactId atom, FactId goal) const {
  if (atom >= task_.atom_count() || wanders_[atom] || task_.is_timed(atom)) return false;
  const Span<TimedStepId> providers = table_.providers[atom];
  if (providers.empty()) return is_ever_deleted_[atom];
  if (table_.facts[providers[0]].is_envelope) return false;
  if (!is_ever_deleted_[atom]) return !task_.initial_state.has(atom);
  const bool is_like_goal = task_.ground.facts[atom].symbol == task_.ground.facts[goal].symbol;
  if (task_.initial_state.has(atom) && !is_like_goal) return false;
  const bool names_nothing =
      task_.lifted.symbols[task_.ground.facts[goal].symbol].positions.empty();
  return names_nothing || share_an_object(atom, goal);
}

bool Orders::share_an_object(FactId one, FactId other) const {
  const GroundTask& ground = task_.ground;
  const Symbol& first = task_.lifted.symbols[ground.facts[one].symbol];
  const Symbol& second = task_.lifted.symbols[ground.facts[other].symbol];
  for (std::size_t left = 0; left < first.positions.size(); ++left) {
    for (std::size_t right = 0; right < second.positions.size(); ++right) {
      if (first.argument(ground.atoms[one], left) == second.argument(ground.atoms[other], right))
        return true;
    }
  }
  return false;
}

bool Orders::names_an_object_of(TimedStepId step, GoalNumber goal) const {
  const FactId atom = fact_of(goal);
  if (atom >= task_.atom_count()) return false;
  const Symbol& symbol = task_.lifted.symbols[task_.ground.facts[atom].symbol];
  const Span<ObjectId> objects = table_.arguments_of(step);
  deadline_.tick(8);
  for (std::size_t place = 0; place < symbol.positions.size(); ++place) {
    const ObjectId object = symbol.argument(task_.ground.atoms[atom], place);
    if (std::count(objects.begin(), objects.end(), object) > 0) return true;
  }
  return false;
}

double Orders::last_chance(TimedStepId step) const {
  double time = Deadline::kNever;
  for (const TimedNeed& need : table_.timed_needs[step]) {
    const Fact& fact = task_.ground.facts[need.fact];
    if (!fact.is_set_by_effects()) continue;
    const bool truth = !fact.is_negation();
    const std::vector<TimeWindow> windows =
        windows_of(task_, truth ? need.fact : fact.negated(), truth);
    time = std::min(time, windows.empty() ? 0 : windows.back().to);
  }
  return time;
}

// Breadth first, back through the stages that do not hold. If the order can go back, only the steps
// that are nearest to the goal bring it nearer.
void Orders::list_next_keys(GoalNumber number, Execution& execution,
                            std::vector<TimedStepId>& keys) {
  const Goal& goal = goals_[number];
  keys.clear();
  visits_[goal.fact] = ++walks_;
  frontier_.assign(1, goal.fact);
  for (std::size_t next = 0, end_of_level = 1; next < frontier_.size(); ++next) {
    if (next == end_of_level) {
      if (goal.can_go_back && !keys.empty()) break;
      end_of_level = frontier_.size();
    }
    for (const TimedStepId step : table_.providers[frontier_[next]]) {
      deadline_.tick(2 + table_.needs[step].size());
      const auto is_lacking = [&](const Need& need) {
        return is_stage_[need.fact] && execution.value_of(need.fact) == 0;
      };
      const auto is_lost = [&](const Need& need) {
        return is_lacking(need) && table_.providers[need.fact].empty();
      };
      const Span<Need> needs = needs_for(step, frontier_[next]);
      if (std::none_of(needs.begin(), needs.end(), is_lacking)) {
        if (keys.empty() || keys.back() != step) keys.push_back(step);
      } else if (std::none_of(needs.begin(), needs.end(), is_lost)) {
        for (const Need& need : needs) {
          if (is_lacking(need) && std::exchange(visits_[need.fact], walks_) != walks_)
            frontier_.push_back(need.fact);
        }
      }
    }
  }
}

}  // namespace sofai::dispatch
