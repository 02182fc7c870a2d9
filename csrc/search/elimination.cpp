#include "search/elimination.h"

#include "ground/packed_states.h"
#include "sim/elimination.h"

namespace sofai {
namespace {

// Cuts out the steps between two visits to one state.
Path without_cycles(Scratch& scratch, const Path& plan) {
  PackedStates states(scratch.task, true, scratch.deadline);
  GroundState state = scratch.initial_state();
  std::vector<StateId> visited = {states.insert(state).first};
  for (const OperatorId op : plan) {
    scratch.transitions.apply(op, state);
    visited.push_back(states.insert(state).first);
  }
  std::vector<std::size_t> last_visits(states.size());
  for (std::size_t place = 0; place < visited.size(); ++place) last_visits[visited[place]] = place;
  Path shorter;
  for (std::size_t place = last_visits[0]; place < plan.size();) {
    shorter.push_back(plan[place]);
    place = last_visits[visited[place + 1]];
  }
  return shorter;
}

// Whether two operators change the same facts, as flying slowly and flying fast do.
bool change_the_same_facts(const GroundTask& task, OperatorId one, OperatorId other) {
  const auto are_equal = [](Span<FactId> some, Span<FactId> others) {
    return std::equal(some.begin(), some.end(), others.begin(), others.end());
  };
  const EffectId first = task.first_effect(one), second = task.first_effect(other);
  return are_equal(task.adds[first], task.adds[second]) &&
         are_equal(task.deletes[first], task.deletes[second]);
}

// Replaces steps by cheaper ones that change the same facts.
void substitute_cheaper_steps(Scratch& scratch, Path& plan, double end_of_work) {
  const GroundTask& task = scratch.task;
  std::optional<double> best_cost = scratch.cost_of_plan(plan);
  assert(best_cost);
  for (std::size_t step = 0; step < plan.size() && scratch.work() < end_of_work; ++step) {
    const Span<FactId> added = task.adds[task.first_effect(plan[step])];
    if (added.empty()) continue;
    for (const OperatorId other : scratch.relaxation.adders[added[0]]) {
      scratch.deadline.tick(2);
      if (task.least_cost(other) >= task.least_cost(plan[step])) continue;
      if (!change_the_same_facts(task, plan[step], other)) continue;
      if (scratch.work() >= end_of_work) return;
      const OperatorId old = std::exchange(plan[step], other);
      const std::optional<double> cost = scratch.cost_of_plan(plan);
      if (cost && is_cheaper(*cost, *best_cost)) {
        best_cost = cost;
      } else {
        plan[step] = old;
      }
    }
  }
}

// See sim/elimination.h.
class GroundReplay {
 public:
  GroundReplay(Scratch& scratch, Path& plan, double end_of_work)
      : scratch_(scratch),
        plan_(plan),
        end_of_work_(end_of_work),
        before_(scratch.initial_state()) {
    const std::optional<double> cost = scratch.cost_of_plan(plan);
    assert(cost);
    best_cost_ = *cost;
  }

  std::size_t size() const { return scratch_.work() < end_of_work_ ? plan_.size() : 0; }

  bool begin_trial(std::size_t) {
    trial_ = before_;
    trial_cost_ = cost_before_;
    return true;
  }

  bool try_step(std::size_t step) {
    const std::optional<double> cost = scratch_.transitions.try_to_apply(plan_[step], trial_);
    trial_cost_ += cost.value_or(0);
    return cost.has_value();
  }

  bool can_lose(std::size_t) const { return true; }

  bool adopt(std::size_t dropped, const std::vector<std::size_t>& kept) {
    if (!trial_.has_all(scratch_.task.goal)) return false;
    const double cost = trial_cost_ + scratch_.transitions.final_cost(trial_);
    if (is_cheaper(best_cost_, cost)) return false;
    best_cost_ = cost;
    for (const std::size_t step : kept) plan_[dropped++] = plan_[step];
    plan_.resize(dropped);
    return true;
  }

  void pass(std::size_t step) {
    const std::optional<double> cost = scratch_.transitions.apply(plan_[step], before_);
    assert(cost);
    cost_before_ += *cost;
  }

 private:
  Scratch& scratch_;
  Path& plan_;
  const double end_of_work_;
  GroundState before_, trial_;
  double best_cost_, cost_before_ = 0, trial_cost_ = 0;
};

}  // namespace

Path eliminate_actions(Scratch& scratch, const Path& plan, double work) {
  const double end = scratch.work() + work;
  Path shorter = without_cycles(scratch, plan);
  if (scratch.model.ground_model().has_varied_costs)
    substitute_cheaper_steps(scratch, shorter, end - work / 2);
  GroundReplay replay(scratch, shorter, end);
  eliminate_actions_in(replay);
  return shorter;
}

}  // namespace sofai
